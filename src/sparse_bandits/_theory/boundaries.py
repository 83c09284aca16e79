"""Where sparsity turns from weak to strong in the two-level family of Section 6."""

from scipy.optimize import bisect

from sparse_bandits._problem import Problem
from sparse_bandits._theory.lower import lower_bound
from sparse_bandits._theory.printed import printed_lower_bound

EDGE = 1e-6


def regime_boundary(d: int, s: int, *, printed: bool) -> float:
    """The mu_s / mu_1 above which sparsity is strong, for 1 < s < d."""
    bound = printed_lower_bound if printed else lower_bound

    def side(ratio: float) -> int:
        return 1 if bound(Problem.two_level(d, s, 1, 1 - ratio)).regime == "strong" else -1

    return round(bisect(side, EDGE, 1 - EDGE, xtol=1e-10), 8)
