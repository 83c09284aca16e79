"""The checks that any policy should pass. `check-policy` and the tests both run this list."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from math import inf, nan
from typing import NamedTuple

import numpy as np

from sparse_bandits._engine.loading.errors import BadMoveError, NaNIndexError, described
from sparse_bandits._engine.outcomes import Trace
from sparse_bandits._engine.policy import Policy, is_interpreted
from sparse_bandits._engine.simulation import simulate, trace
from sparse_bandits._engine.state.run import Setup, with_attributes
from sparse_bandits._families import FAMILIES
from sparse_bandits._theory.problem import Problem

PASSED, FAILED, SKIPPED = "passed", "FAILED", "skipped"
EASY = [2.0, 1.0, 0.0, -1.0]
# Good means, bad means and noise: uneven, tied, a single good arm, and no bad one.
SHAPES = [
    ([0.9, 0.6, 0.3], [0.0, -0.4], 0.5),
    ([1.0, 1.0], [0.0], 0.5),
    ([0.8], [0.0, 0.0], 1.0),
    ([0.5, 0.4], [], 0.1),
]
CROWDED = ([1.5, 1.2, 1.0], [0.0] * 37, 0.5)  # enough arms for the engine to shortlist them
WIDEST_RANGE = 5  # where rewards are bounded, the means above are moved into their range
SHORT, LONG = 200, 20_000
INTERPRETED_SHARE = 20  # of the rounds

ROUNDING = 1e-11


class NotApplicableError(Exception):
    pass


class Result(NamedTuple):
    check: str
    status: str
    reason: str = ""


def check_policy(policy: Policy, family: str = "gaussian") -> Iterator[Result]:
    """A check that fails returns the reason. Those that need a sound policy wait for one."""
    sound, unseeded = True, policy._definition.unseeded
    for name, check in CHECKS.items():
        if unseeded:  # the engine refuses to play it
            blamed = check is same_seed_same_run
            yield Result(name, *((FAILED, unseeded) if blamed else (SKIPPED, "it is not played")))
            continue
        basic = check in (runs_at_all, valid_arms, no_nan_index)
        if not sound and not basic:
            yield Result(name, SKIPPED, "an earlier check must pass first")
            continue
        try:
            reason = check(policy, family)
        except NotApplicableError as why:
            yield Result(name, SKIPPED, str(why))
            continue
        except Exception as error:  # the policy is the user's own program
            reason = described(error)
        sound &= not (basic and reason)
        yield Result(name, FAILED, reason) if reason else Result(name, PASSED)


def runs_at_all(policy: Policy, family: str) -> str | None:
    errors = [e for e in _errors(policy, family) if not isinstance(e, BadMoveError | NaNIndexError)]
    return described(errors[0]) if errors else None


def valid_arms(policy: Policy, family: str) -> str | None:
    return _first_error(policy, family, BadMoveError)


def no_nan_index(policy: Policy, family: str) -> str | None:
    return _first_error(policy, family, NaNIndexError)


def same_seed_same_run(policy: Policy, family: str) -> str | None:
    for problem in _problems(policy, family):
        # The play before each is the same too, which keeps this apart from the next check.
        _, first, second = (trace(problem, policy, SHORT) for _ in range(3))
        if parting := _parting(first, second):
            return f"two plays of one run {parting}; draw from game.rng alone"
    return None


def no_leak_between_runs(policy: Policy, family: str) -> str | None:
    for problem in _problems(policy, family):
        after = [[trace(problem, policy, SHORT, run=r) for r in (other, 0)][1] for other in (1, 2)]
        if parting := _parting(*after):
            return f"after different runs, two plays of one {parting}; keep state in Memory"
    return None


def compiled_equals_interpreted(policy: Policy, family: str) -> str | None:
    if is_interpreted(policy):
        raise NotApplicableError("the policy is not compiled")
    for problem in _problems(policy, family):
        both = (policy, replace(policy, _interpreted=True))
        if parting := _parting(*(trace(problem, way, SHORT) for way in both)):
            return f"they {parting}; compiled integers overflow, and records round to their types"
    return None


def leaping_equals_stepping(policy: Policy, family: str) -> str | None:
    crowded = [] if is_interpreted(policy) else [_sized(policy, family, *CROWDED)]
    for problem in _problems(policy, family) + crowded:
        setup = Setup(problem, policy, np.array([LONG]), growth=0)
        if setup.definition.MONOTONE and (place := broken_promise(setup)):
            return f"{place}, so MONOTONE promises too much"
        leaping, stepping = (
            simulate(problem, policy, _long(policy), runs=3, leap=leap) for leap in (True, False)
        )
        apart = (leaping.regret_by_phase != stepping.regret_by_phase).any(axis=(0, 2))
        if apart.any() or (leaping.pulls != stepping.pulls).any():
            by = leaping.times[apart.argmax() if apart.any() else -1]
            return f"they part by round {by:,}, so MONOTONE or hold promises too much"
    return None


def better_than_uniform(policy: Policy, family: str) -> str | None:
    problem, horizon = _sized(policy, family, EASY[:2], EASY[2:], 0.5), _long(policy)
    share = simulate(problem, policy, horizon, runs=5).regret[:, -1].mean() / horizon
    share /= problem.gaps.mean()
    return (
        None if share < 0.75 else f"on an easy problem it has {share:.0%} of uniform play's regret"
    )


CHECKS: dict[str, Callable[[Policy, str], str | None]] = {
    "compiles and runs": runs_at_all,
    "valid arms": valid_arms,
    "no NaN index": no_nan_index,
    "same seed, same run": same_seed_same_run,
    "no state leaks between runs": no_leak_between_runs,
    "compiled equals interpreted": compiled_equals_interpreted,
    "leaping equals stepping": leaping_equals_stepping,
    "better than uniform play": better_than_uniform,
}


def _problems(policy: Policy, family: str) -> list[Problem]:
    return [_sized(policy, family, *shape) for shape in SHAPES]


def _sized(
    policy: Policy, family: str, good: list[float], bad: list[float], sigma: float
) -> Problem:
    """A policy that has its own s gets that many good arms."""
    s = dict(policy._parameters).get("s") or len(good)
    means, (low, high) = [*good[:s], *good[-1:] * (s - len(good)), *bad], FAMILIES[family].rewards
    if low == -inf:
        return Problem(means, sigma, family=family)
    moved = np.interp([0, *means], (min(EASY), max(EASY)), (low, min(high, low + WIDEST_RANGE)))
    return Problem(moved[1:], sigma, moved[0], family)


def _long(policy: Policy) -> int:
    return LONG // INTERPRETED_SHARE if is_interpreted(policy) else LONG


def _errors(policy: Policy, family: str) -> Iterator[Exception]:
    for problem in _problems(policy, family):
        try:
            simulate(problem, policy, _long(policy), runs=2)
        except (BadMoveError, NaNIndexError) as error:
            yield error
        except Exception as error:
            yield error
            return


def _first_error(policy: Policy, family: str, kind: type[Exception]) -> str | None:
    errors = list(_errors(policy, family))
    if found := [error for error in errors if isinstance(error, kind)]:
        return str(found[0])
    if errors:
        raise NotApplicableError("the runs stop for another reason")
    return None


def _parting(first: Trace, second: Trace) -> str | None:
    rounds = np.flatnonzero((first.arms != second.arms) | (first.phases != second.phases))
    return f"part in round {rounds[0] + 1}" if len(rounds) else None


def broken_promise(setup: Setup) -> str | None:
    """Where the index moves the wrong way, if it does so on the grid."""
    problem, horizon = setup.problem, setup.horizon
    p = with_attributes(setup.first_run(0)).p
    ends = np.clip([problem.means.min() - 1, problem.means.max() + 1], *setup.family.rewards)
    axes = {
        "the mean": np.linspace(ends[0], ends[1], 7),
        "n": np.union1d(np.arange(1, 40), np.geomspace(40, horizon, 15).astype(int)),
        "t": np.unique(np.geomspace(problem.d + 1, horizon, 12).astype(int)),
    }

    def index(mean: float, n: int, t: int) -> float:
        try:
            return float(setup.definition.index(mean, n, t, p)) if n < t else nan
        except (ArithmeticError, ValueError):  # compiled code would give NaN or infinity
            return nan

    with np.errstate(all="ignore"):
        grid = np.array([index(*point) for point in product(*axes.values())])
        grid = grid.reshape([len(axis) for axis in axes.values()])
        for axis, name in enumerate(axes):
            change = np.diff(grid, axis=axis) * (-1 if name == "n" else 1)
            wrong = np.argwhere(change < -ROUNDING * np.abs(np.delete(grid, 0, axis)))
            if len(wrong):
                mean, n, t = (values[k] for values, k in zip(axes.values(), wrong[0], strict=True))
                way = "rises" if name == "n" else "falls"
                return f"from mean = {mean:.3g}, n = {n}, t = {t} the index {way} as {name} rises"
    return None
