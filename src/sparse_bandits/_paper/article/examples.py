"""Compute the smallest counterexamples to Theorems 1 and 4 as printed, without simulation."""

from itertools import count

from sparse_bandits._common.rounding import exact
from sparse_bandits._paper.article.words import Values
from sparse_bandits._paper.audit.question import PAPER_C
from sparse_bandits._theory.lower import lower_bound
from sparse_bandits._theory.printed import (
    formula_2_values,
    printed_lower_bound,
    printed_upper_bound,
)
from sparse_bandits._theory.problem import Problem
from sparse_bandits._theory.programs import solve_program
from sparse_bandits._theory.upper import upper_bound
from sparse_bandits.policies.sparse_ucb import J, sets_of

WRONG_TEST = Problem([1, 0.6, 0])
WRONG_K = Problem([1, 0.4, 0.2, 0])
FAINT_ARM = Problem([0.1, 0])


def examples() -> Values:
    return {
        "test": _against_program(WRONG_TEST, printed_lower_bound(WRONG_TEST).value),
        "k": _against_program(WRONG_K, max(formula_2_values(WRONG_K).values())),
        "faint": _without_noise(FAINT_ARM),
    }


def pulls_until_active(mean: float) -> int:
    """Return the pulls that make a noiseless arm active. Any arm is active after just one."""
    return next(n for n in count(2) if sets_of(mean, n, n, PAPER_C) & J)


def _against_program(problem: Problem, printed: float) -> Values:
    return {
        "means": _means(problem),
        "printed": exact(printed),
        "corrected": exact(lower_bound(problem).value),
        "solver": exact(solve_program(problem)),
    }


def _without_noise(problem: Problem) -> Values:
    """Return the regret and its bounds if the arms are pulled in turn until one is active."""
    pulls = pulls_until_active(float(problem.means.max()))
    horizon = problem.d * pulls
    return {
        "means": _means(problem),
        "pulls": exact(pulls),
        "horizon": exact(horizon),
        "regret": exact(pulls * float(problem.gaps.sum())),
        "printed": exact(printed_upper_bound(problem, horizon)),
        "corrected": exact(upper_bound(problem, horizon)),
    }


def _means(problem: Problem) -> str:
    return f"({', '.join(map(exact, problem.means))})"
