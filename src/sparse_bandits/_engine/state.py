"""Everything that one run keeps between decisions, and how it starts."""

from types import ModuleType
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._engine.keys import Keys, run_keys
from sparse_bandits._engine.tournament import new_tournament
from sparse_bandits._families import FAMILIES, GAUSSIAN
from sparse_bandits._problem import Floats, Ints, Problem, good_arms
from sparse_bandits._ranking import new_ranking, new_tiers
from sparse_bandits._rewards import new_streams
from sparse_bandits.contract import Game, Told
from sparse_bandits.policies._registry import Policy, parameters_on, rule_of

FIRST_REACH = 8


class Clock:
    t: int = 1  # the round about to be played
    decisions: int = 0
    checkpoint: int = 0  # the next one
    last_arm: int = -1
    keyed_until: int = 0  # the keys of the ranking's last tier bound its indices until this round
    key_span: int = 1  # for how many rounds they are next made to
    fewest_user: int = 0  # the move whose arms are in the tournament `fewest`


class Ledger(NamedTuple):
    """What is measured. The policy sees none of it."""

    gaps: Floats
    times: Ints  # checkpoints; the run ends at the last
    regret: Floats  # (checkpoints, phases)
    pulls: Ints  # (arms, phases)
    traced_arms: Ints  # these three have a place for each round when tracing, else none
    traced_rewards: Floats
    traced_phases: Ints


class Run(NamedTuple):
    """Arms are in the policy's order throughout; `order` maps them to the problem's."""

    order: Ints
    game: Game
    p: Told
    streams: NDArray[Any]
    clock: Any
    ledger: Ledger
    growth: int  # the factor by which promises lengthen and shorten; 0 steps every round
    reach: Ints  # for each arm, the rounds that the policy's `hold` is next asked for
    scores: Floats  # what the last scan of all arms was taken over
    expiries: Ints  # a tournament of the rounds through which each arm's sets stand unless pulled
    safe_mean: Floats  # for each arm, a mean at which it is in every set through that round
    fewest: Ints  # a tournament of pulls


class Match:
    """One policy on one problem: makes the starting state of each run."""

    def __init__(
        self, problem: Problem, policy: Policy, times: Ints, growth: int, tracing: bool = False
    ) -> None:
        parameters = parameters_on(policy, problem)
        self.problem, self.policy, self.times = problem, policy, times
        family = FAMILIES.index(problem.family)
        self.growth = growth if family == GAUSSIAN else 0  # only a Gaussian stream can skip ahead
        self.horizon = int(times[-1])
        self.rule: ModuleType = rule_of(policy)
        self.phases: tuple[str, ...] = self.rule.PHASES
        self._gaps, self._family = problem.gaps, family
        self._traced_rounds = self.horizon if tracing else 0
        facts = {name: getattr(problem, name) for name in ("d", "s", "sigma", "threshold")}
        facts |= {"family": family, "candidates": parameters.get("s", problem.d)}
        facts |= {"horizon": self.horizon} if "horizon" in self.rule.NEEDS else {}
        self._told = _records(facts | parameters, 1)
        self._clock = _blank(Clock, 1)
        self._memory = _blank(self.rule.Memory, 1)
        self._arm_memory = _blank(self.rule.ArmMemory, problem.d)
        self._tiers, self._tournament = new_tiers(problem.d), new_tournament(problem.d)

    def first_run(self, seed: int) -> Run:
        return self.start(next(run_keys(seed, range(1), self.problem.d)))

    def start(self, keys: Keys) -> Run:
        problem, d, order = self.problem, self.problem.d, keys.order
        needs = self.rule.NEEDS
        game = Game(
            pulls=np.zeros(d, np.int64),
            means=np.zeros(d),
            sets=np.zeros(d, np.int64),
            size=np.zeros(2**self.rule.SET_COUNT, np.int64),
            memory=self._memory.copy()[0],
            arm_memory=self._arm_memory.copy(),
            rng=np.random.default_rng(keys.policy) if "rng" in needs else None,
            good=good_arms(problem)[order] if "good" in needs else None,
            ranking=new_ranking(self._tiers, d),
        )
        ledger = Ledger(
            gaps=self._gaps[order],
            times=self.times,
            regret=np.zeros((len(self.times), len(self.phases))),
            pulls=np.zeros((d, len(self.phases)), np.int64),
            traced_arms=np.zeros(self._traced_rounds, np.int64),
            traced_rewards=np.zeros(self._traced_rounds),
            traced_phases=np.zeros(self._traced_rounds, np.int64),
        )
        return Run(
            order=order,
            game=game,
            p=self._told.copy()[0],
            streams=new_streams(
                keys.rewards[order], problem.means[order], problem.sigma, self._family
            ),
            clock=self._clock.copy()[0],
            ledger=ledger,
            growth=self.growth,
            reach=np.full(d, FIRST_REACH, np.int64),
            safe_mean=np.full(d, np.inf),
            scores=np.zeros(d),
            expiries=self._tournament.copy(),
            fewest=self._tournament.copy(),
        )


def _blank(fields: type, count: int) -> NDArray[np.void]:
    kinds = get_type_hints(fields)
    return _records({name: kind(getattr(fields, name, 0)) for name, kind in kinds.items()}, count)


def _records(values: dict[str, Any], count: int) -> NDArray[np.void]:
    dtype = np.dtype([(name, type(value)) for name, value in values.items()], align=True)
    return np.full(count, np.array(tuple(values.values()), dtype))
