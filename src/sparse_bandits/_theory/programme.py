"""The programme (6)-(9) handed to SciPy: a check on the closed form that shares no algebra."""

from typing import Any, cast

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import coo_array

from sparse_bandits._problem import Problem, good_arms, require_good_arm
from sparse_bandits._theory.lower import evidence_rates, good_rivals

MAX_CONSTRAINTS = 200_000


def solve_programme(problem: Problem) -> float:
    """The optimal value, or NaN if the programme is too large or the solver fails."""
    require_good_arm(problem, "the lower bound")
    gaps, (to_best, to_threshold) = problem.gaps, evidence_rates(problem)
    rivals, bad = good_rivals(problem), np.flatnonzero(~good_arms(problem))
    if len(rivals) == 0:
        return 0.0
    if len(rivals) * len(bad) > MAX_CONSTRAINTS:
        return np.nan

    # The unknowns are x = c kl(mean, best), as the solver's tolerances suit numbers near 1.
    # Then (7) is x_i >= 1, and (8) is x_j + x_i kl(mu_i, threshold) / kl(mu_i, best) >= 1.
    i, j = (arms.ravel() for arms in np.meshgrid(rivals, bad))
    rows = np.tile(np.arange(len(i)), 2)
    weights = np.concatenate([np.ones(len(j)), to_threshold[i] / to_best[i]])
    swaps = coo_array((weights, (rows, np.concatenate([j, i]))), shape=(len(i), problem.d))
    costs = np.divide(gaps, to_best, out=np.zeros(problem.d), where=gaps > 0)
    least = np.isin(np.arange(problem.d), rivals)
    solution = linprog(
        costs / costs.max(),
        A_ub=cast(Any, -swaps),  # the stubs omit sparse matrices
        b_ub=-np.ones(len(i)),
        bounds=[(float(x), None) for x in least],
    )
    return float(costs @ solution.x) if solution.success and solution.x is not None else np.nan
