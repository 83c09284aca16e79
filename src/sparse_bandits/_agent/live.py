"""A run on rewards from outside, as plain Python, and the facts from which it can go on.

The facts are all that decides a later choice. The rankings, which affect speed alone, are not among
them and are made afresh.
"""

from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any, cast

import numpy as np

from sparse_bandits._engine.compiling.linker import Linker
from sparse_bandits._engine.playing import pending
from sparse_bandits._engine.state.pool import pooled, raise_pulls
from sparse_bandits._engine.state.ranking import FOR_EVER, MAX_TIERS
from sparse_bandits._engine.state.run import Setup, new_feedback, with_attributes
from sparse_bandits._families.family import Floats, Ints
from sparse_bandits.contract import note_revision

# Affects speed alone. A simulation finds how long its tiers can hold by trial, which in Python
# would make the first thousands of choices slow.
FIRST_SPANS = 2.0 ** np.arange(MAX_TIERS) / 8 + 1


@dataclass(frozen=True)
class Facts:
    """Arms are in the policy's order. The names are those of the saved file."""

    pulls: Ints
    pending: Ints
    sums: Floats
    sets: Ints
    revised: Ints
    total: float
    typical: float
    last_arm: int
    chosen: int | None
    strayed: bool
    memory: dict[str, Any]
    arm_memory: dict[str, Any]
    rng: Any


class _Rule(Linker):
    """The steps of `pending` for one run."""

    def __init__(self, setup: Setup) -> None:
        # Rewards from outside may tie in any family, so twins are always looked for.
        super().__init__(setup.definition, replace(setup.family, discrete=True))
        self._pooled: dict[int, int] = {}
        quiet = np.errstate(all="ignore")
        self.decide = quiet(self.clone(pending.decide))
        self.count_pull = quiet(self.clone(pending.count_pull))
        self.take_reward = quiet(self.clone(pending.take_reward))
        self.show_arm = quiet(self.clone(pending.show_arm))

    def finish(self, original: FunctionType, clone: FunctionType) -> Any:
        """Many arms have the same pulls, and in Python their H costs ten times their evidence."""
        known = self._pooled

        def remembered(pool: Ints, n: int, d: int) -> int:
            if n not in known:
                known[n] = clone(pool, n, d)
            return known[n]

        def forgetting(pool: Ints, before: int, after: int) -> None:
            known.clear()
            clone(pool, before, after)

        return (
            remembered if original is pooled else forgetting if original is raise_pulls else clone
        )


class Live:
    """It checks no argument, and numbers arms in the policy's order."""

    def __init__(self, setup: Setup, seed: int, facts: Facts | None = None) -> None:
        run = setup.first_run(seed)
        self.run = with_attributes(
            run._replace(
                streams=run.streams[:0],
                ledger=run.ledger._replace(times=np.array([FOR_EVER])),  # it may pass the horizon
                feedback=new_feedback(setup.problem.d, 0),
            )
        )
        self.run.ranking.tiers.span[:] = FIRST_SPANS
        self._rule = _Rule(setup)
        self._chosen: int | None = None  # an arm that is decided on, but not yet pulled
        self._strayed = False  # whether the pulls have ever differed from the choices
        self._all_pulled = False
        if facts is not None:
            self._restore(facts)

    def choose(self, careful: bool = True) -> int:
        """If careful, an arm that has never been pulled comes first after round d."""
        if self._chosen is None:
            pulls = self.run.game.pulls
            # A policy may count on having seen every arm by now, which only its own pulls ensure.
            if (
                (careful or self._strayed)
                and self.run.clock.t > len(pulls)
                and not self._all_pulled
            ):
                self._all_pulled = bool(pulls.all())
                if not self._all_pulled:
                    self._chosen = int(pulls.argmin())
                    note_revision(self._chosen, self.run.game)
        if self._chosen is None:
            self._chosen = int(self._rule.decide(self.run)[0])
        return self._chosen

    def hand_out(self) -> int:
        arm = self.choose(careful=False)
        self._rule.count_pull(self.run, arm)
        self._chosen = None
        return arm

    def observe(self, arm: int, reward: float) -> None:
        run, chosen = self.run, self._chosen
        unforeseen = arm != chosen and run.game.pending[arm] == 0
        if arm == chosen or unforeseen:
            self._rule.count_pull(run, arm)
        if unforeseen:
            run.clock.last_arm = -1
        self._strayed |= bool(unforeseen) or chosen not in (None, arm)
        self._chosen = None
        self._rule.take_reward(run, arm, reward)

    def facts(self) -> Facts:
        """They share arrays with the run."""
        game, clock, arms = self.run.game, self.run.clock, cast(Any, self.run.game.arm_memory)
        return Facts(
            pulls=game.pulls,
            pending=game.pending,
            sums=self.run.feedback.sums,
            sets=game.sets,
            revised=game.revised,
            total=float(clock.total),
            typical=float(clock.typical),
            last_arm=int(clock.last_arm),
            chosen=self._chosen,
            strayed=self._strayed,
            memory=dict(vars(game.memory)),
            arm_memory={name: np.asarray(arms)[name] for name in arms.dtype.names},
            rng=None if game.rng is None else game.rng.bit_generator.state,
        )

    def facts_after(self, sums: Floats, counts: Ints) -> Facts:
        """Once so many more rewards of each arm have come, with these sums."""
        now, game = self.facts(), self.run.game
        waiting = np.maximum(now.pending - counts, 0)
        rewards, total = now.pulls - now.pending + counts, now.total + float(sums.sum())
        game = game._replace(revised=now.revised.copy())
        for arm in np.flatnonzero(counts | waiting).tolist():
            note_revision(arm, game)
        return replace(
            now,
            pulls=rewards + waiting,
            pending=waiting,
            sums=now.sums + sums,
            revised=game.revised,
            total=total,
            typical=total / int(rewards.sum()),
            last_arm=-1,
            chosen=None,
            strayed=self._strayed or self._chosen is not None or bool((counts > now.pending).any()),
        )

    def _restore(self, facts: Facts) -> None:
        run, game, clock = self.run, self.run.game, self.run.clock
        game.pending[:], run.feedback.sums[:] = facts.pending, facts.sums
        game.sets[:], game.revised[:] = facts.sets, facts.revised
        for bit in range(len(game.size).bit_length() - 1):
            game.size[1 << bit] = np.count_nonzero(game.sets >> bit & 1)
        clock.t, clock.last_arm = int(facts.pulls.sum()) + 1, facts.last_arm
        clock.rewards = clock.t - 1 - int(facts.pending.sum())
        clock.total, clock.typical = facts.total, facts.typical
        # From the most pulled down, each arm takes its place in the pool in one step.
        for arm in np.argsort(-facts.pulls, kind="stable")[: np.count_nonzero(facts.pulls)]:
            self._rule.show_arm(run, arm, facts.pulls[arm])
        self._chosen, self._strayed = facts.chosen, facts.strayed
        # A field that a later release adds to a policy keeps its starting value.
        vars(game.memory).update(facts.memory)
        arms = np.asarray(game.arm_memory)
        for name in facts.arm_memory.keys() & set(arms.dtype.names or ()):
            arms[name] = facts.arm_memory[name]
        if game.rng is not None:
            game.rng.bit_generator.state = facts.rng
