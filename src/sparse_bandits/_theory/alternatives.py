"""Two more programmes for small problems: that of (4) whole, and (6)-(9) to the letter."""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np
from scipy.optimize import linprog

from sparse_bandits._problem import Floats, Problem, excesses, good_arms

INFEASIBLE = 2  # linprog's status


def whole_programme(problem: Problem) -> float:
    """One constraint for each choice of the s good arms, and of a new best arm among them.

    Optimal arms stay as they are, since pulling them tells any change apart at no cost.
    """
    gaps, excess, good = problem.gaps, excesses(problem), good_arms(problem)
    others = np.flatnonzero(gaps > 0)
    shifts = []
    for chosen in combinations(others, problem.s - (problem.d - len(others))):
        now_good = (gaps == 0) | np.isin(np.arange(problem.d), chosen)
        to_threshold = np.where(now_good == good, 0, excess)
        shifts += [np.where(np.arange(problem.d) == arm, gaps, to_threshold) for arm in chosen]
    return _least_regret(problem, shifts)


def literal_programme(problem: Problem) -> float:
    """Constrains arms 2 to s, optimal or not. Infinite if no allocation meets the constraints."""
    ranked = np.argsort(problem.gaps, kind="stable")
    good, bad = ranked[1 : problem.s], ranked[problem.s :]
    raised, lowered = np.diag(problem.gaps), np.diag(excesses(problem))
    swaps = [raised[j] + lowered[i] for i, j in product(good, bad)]
    return _least_regret(problem, [*raised[good], *swaps])


def _least_regret(problem: Problem, shifts: Iterable[Floats]) -> float:
    """The cheapest allocation that tells the problem from each of these shifts of its means."""
    evidence = np.array(list(shifts)).reshape(-1, problem.d) ** 2 / (2 * problem.sigma**2)
    solution = linprog(problem.gaps, A_ub=-evidence, b_ub=-np.ones(len(evidence)))
    if solution.status == INFEASIBLE:
        return np.inf
    return np.nan if solution.fun is None else float(solution.fun)
