"""Everything that one run keeps between decisions, and how it starts from (seed, run) alone."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sparse_bandits._engine.loading.definition import starting_values
from sparse_bandits._engine.policy import Policy, parameters_on, promises_stand
from sparse_bandits._engine.state.pool import new_pool
from sparse_bandits._engine.state.ranking import Ranking, new_ranking, new_tiers, new_tournament
from sparse_bandits._engine.state.slots import leaps
from sparse_bandits._families import FAMILIES
from sparse_bandits._families.bits import GOLDEN_STEP, mix
from sparse_bandits._families.family import Floats, Ints
from sparse_bandits._theory.problem import Problem, bar, good_arms, largest_sigma, sigma_varies
from sparse_bandits.contract import Game, Told

# Keys are made for many runs at once, as NumPy's overhead would rival a short run.
WORDS_AT_ONCE = 2**14

FIRST_REACH = 8


class Keys(NamedTuple):
    rewards: NDArray[np.uint64]  # for each arm, in the problem's order
    order: Ints  # the problem's arms in the order in which the policy sees them
    policy: int


def run_keys(seed: int, runs: range, d: int) -> Iterator[Keys]:
    steps = np.arange(1, 2 * d + 2, dtype=np.uint64) * GOLDEN_STEP
    seed_key = mix(np.array([seed], np.uint64) + GOLDEN_STEP)
    at_once = max(1, WORDS_AT_ONCE // len(steps))
    for first in range(0, len(runs), at_once):
        numbers = np.array(runs[first : first + at_once], np.uint64)
        words = mix(mix(seed_key + numbers * GOLDEN_STEP)[:, np.newaxis] + steps)
        orders = np.argsort(words[:, 2::2], axis=1)
        for row, order in zip(words, orders, strict=True):
            yield Keys(row[1::2], order, int(row[0]))


class Clock:
    t: int = 1  # the round about to be played
    decisions: int = 0
    checkpoint: int = 0  # the next one
    last_arm: int = -1
    keyed_until: int = 0  # the keys of the ranking's last tier bound its indices until this round
    key_span: int = 1  # for how many rounds they are next made to
    fewest_user: int = 0  # the move whose arms are in the tournament `fewest`
    with_merit: int = 0  # the arms that have any, in a contest
    rewards: int = 0  # these three are kept only if pulls may be pending: the rewards that came,
    total: float = 0.0  # their sum,
    typical: float = 0.0  # and their mean when last it was renewed


class Ledger(NamedTuple):
    """What is measured. The policy sees none of it."""

    gaps: Floats
    times: Ints  # checkpoints; the run ends at the last
    regret: Floats  # (checkpoints, phases)
    pulls: Ints  # (arms, phases)
    traced_arms: Ints  # these three have a place for each round when tracing, else none
    traced_rewards: Floats
    traced_phases: Ints


class Feedback(NamedTuple):
    """For a run in which pulls may be pending."""

    sums: Floats  # of each arm's rewards that came
    arms: Ints  # these two have a place for each round of a batch
    rewards: Floats


def new_feedback(d: int, batch: int) -> Feedback:
    return Feedback(np.zeros(d), np.zeros(batch, np.int64), np.zeros(batch))


class Run(NamedTuple):
    """Arms are in the policy's order throughout; `order` maps them to the problem's."""

    order: Ints
    game: Game
    p: Told
    streams: NDArray[Any]
    clock: Clock
    ranking: Ranking
    ledger: Ledger
    growth: int  # the factor by which promises lengthen and shorten; 0 steps every round
    shortlists: bool  # whether a monotone contest may leave arms out
    reach: Ints  # for each arm, the rounds for which a promise is next sought
    scores: Floats  # what the last scan of all arms was taken over
    expiries: Ints  # a tournament of the rounds through which each arm's sets stand unless pulled
    safe_mean: Floats  # for each arm, a mean at which it is in every set through that round
    fewest: Ints  # a tournament of pulls
    pool: Ints  # of pulls, for a contest with an offset
    feedback: Feedback  # None if each reward comes at once


def by_reference(run: Run) -> Run:
    """Python passes everything so. For compiled code, `references` stands in."""
    return run


class Setup:
    """One policy on one problem: makes the starting state of each run."""

    def __init__(
        self,
        problem: Problem,
        policy: Policy,
        times: Ints,
        growth: int,
        tracing: bool = False,
        batch: int = 1,
    ) -> None:
        parameters = parameters_on(policy, problem)
        self.problem, self.policy, self.times = problem, policy, times
        self.family = FAMILIES[problem.family]
        self.growth = growth if promises_stand(policy, problem) else 0
        self.batch, leaping = batch, self.growth > 0 and batch == 1
        self.skips = leaping and self.family.skips and leaps(policy._definition)
        self._shortlists = growth > 0 or tracing
        self.horizon = int(times[-1])
        self.definition = policy._definition
        self.phases = self.definition.PHASES
        self._gaps = problem.gaps
        self._traced_rounds = self.horizon if tracing else 0
        facts = {"d": problem.d, "s": problem.s, "sigma": largest_sigma(problem)}
        facts |= {"threshold": bar(problem)}
        facts |= {"family": self.family.told_code, "candidates": parameters.get("s", problem.d)}
        facts |= {"horizon": self.horizon} if "horizon" in self.definition.NEEDS else {}
        self.told = _records(facts | parameters, 1)
        self._clock = _records({name: getattr(Clock, name) for name in Clock.__annotations__}, 1)
        self._memory = _records(starting_values(self.definition.Memory), 1)
        self._arm_memory = _records(starting_values(self.definition.ArmMemory), problem.d)
        self._tiers, self._tournament = new_tiers(problem.d), new_tournament(problem.d)
        self._pool = new_pool(problem.d if self.definition.defines("offset") else 0)

    def first_run(self, seed: int) -> Run:
        return self.start(next(run_keys(seed, range(1), self.problem.d)))

    def start(self, keys: Keys) -> Run:
        problem, d = self.problem, self.problem.d
        if problem._noise:  # a drawn problem shares no random number with another
            keys = next(run_keys(keys.policy ^ problem._noise, range(1), d))
        order, needs = keys.order, self.definition.NEEDS
        sigma = problem.sigma[order] if sigma_varies(problem) else problem.sigma
        game: Game = Game(
            pulls=np.zeros(d, np.int64),
            means=np.zeros(d),
            sets=np.zeros(d, np.int64),
            size=np.zeros(2**self.definition.SET_COUNT, np.int64),
            memory=self._memory.copy()[0],
            arm_memory=cast(Any, self._arm_memory.copy()),
            rng=cast(Any, np.random.default_rng(keys.policy) if "rng" in needs else None),
            good=cast(Any, good_arms(problem)[order] if "good" in needs else None),
            pending=np.zeros(d, np.int64),
            revised=np.zeros(d + 1, np.int64),
        )
        feedback = new_feedback(d, min(self.batch, self.horizon)) if self.batch > 1 else None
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
            p=self.told.copy()[0],
            streams=self.family.new_streams(
                keys.rewards[order], problem.means[order], sigma, problem.df
            ),
            clock=self._clock.copy()[0],
            ranking=new_ranking(self._tiers, d),
            ledger=ledger,
            growth=self.growth,
            shortlists=self._shortlists,
            reach=np.full(d, FIRST_REACH, np.int64),
            safe_mean=np.full(d, np.inf),
            scores=np.zeros(d),
            expiries=self._tournament.copy(),
            fewest=self._tournament.copy(),
            pool=self._pool.copy(),
            feedback=cast(Feedback, feedback),
        )


def _records(values: dict[str, Any], count: int) -> NDArray[Any]:
    dtype = np.dtype([(name, type(value)) for name, value in values.items()], align=True)
    return np.full(count, np.array(tuple(values.values()), dtype))


def with_attributes(run: Run) -> Run:
    """For plain Python: only numba reads the fields of a NumPy record as attributes."""
    arm_memory = cast(Any, run.game.arm_memory).view(np.recarray)
    return run._replace(
        game=run.game._replace(memory=_namespace(run.game.memory), arm_memory=arm_memory),
        p=_namespace(run.p),
        clock=_namespace(run.clock),
        ranking=run.ranking._replace(tiers=_namespace(run.ranking.tiers)),
        streams=cast(Any, [_namespace(stream) for stream in run.streams]),
    )


def _namespace(record: Any) -> Any:
    return SimpleNamespace(**{name: record[name] for name in record.dtype.names})
