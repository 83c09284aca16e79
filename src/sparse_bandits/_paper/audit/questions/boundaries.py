"""Where does sparsity turn from weak to strong on the problems of Section 6?"""

import pandas as pd

from sparse_bandits._paper.audit.cases import Cases, calculated, true
from sparse_bandits._paper.audit.claim import Part, Severity, claim
from sparse_bandits._paper.audit.experiments import Row
from sparse_bandits._paper.audit.question import Question
from sparse_bandits._theory.lower import lower_bound
from sparse_bandits._theory.printed import printed_lower_bound
from sparse_bandits._theory.problem import Problem
from sparse_bandits._theory.programs import regime_boundary, solve_program

D, BEST, GAP = 15, 0.9, 0.3  # the problems of Section 6.2


def measure() -> dict[str, pd.DataFrame]:
    return {"boundaries": pd.DataFrame(map(_boundary_row, range(2, D)))}


def _boundary_row(s: int) -> Row:
    problem = Problem.two_level(D, s, BEST, GAP)
    exact, printed = lower_bound(problem), printed_lower_bound(problem)
    return {
        "d": D,
        "best": BEST,
        "s": s,
        "printed_boundary": BEST * regime_boundary(D, s, printed=True),
        "true_boundary": BEST * regime_boundary(D, s, printed=False),
        "gap": GAP,
        "printed_regime": printed.regime,
        "regime": exact.regime,
        "printed_lower_bound": printed.value,
        "linprog": solve_program(problem),
        "lower_bound": exact.value,
    }


@claim(
    order=(Part.EXPERIMENTS, 2),
    place="Section 6.1, first sentence",
    says="With d = 15 and s = 7, sparsity as Section 5 defines it turns from weak to "
    "strong at μₛ = 0.4.",
    test="Theorem 1's test turns within a tenth of that value.",
    note="None of the three panels of Figure 3 changes its regime.",
    severity=Severity.SLIP,
    correction="Δₛ in the place of μₛ",
)
def boundary_at_0_4(boundaries: pd.DataFrame) -> tuple[Cases, Cases]:
    rows = boundaries.query("s == 7")
    return (
        calculated(rows, "s={s}", "μₛ at the turn", rows.printed_boundary, 0.36, 0.44),
        calculated(rows, "s={s}", "Δₛ at the turn", rows.best - rows.printed_boundary, 0.36, 0.44),
    )


@claim(
    order=(Part.EXPERIMENTS, 6),
    place="Section 6.2, first paragraph",
    says="With d = 15, μ₁ = 0.9 and Δₛ = 0.3, sparsity as Section 5 defines it is weak "
    "only when s > 10.",
    test="Theorem 1's test says strong for each s from 2 to 10.",
    note="None of the three panels of Figure 4 changes its regime.",
    severity=Severity.SLIP,
    correction="s > 8",
)
def weak_only_above_10(boundaries: pd.DataFrame) -> tuple[Cases, Cases]:
    rows, weak = boundaries.query("s <= 10"), boundaries.printed_regime == "weak"
    stated = true(rows, "s={s}", ~weak[rows.index])
    return stated, true(boundaries, "s={s}", weak == (boundaries.s > 8))


@claim(
    order=(Part.EXPERIMENTS, 7),
    place="Section 6.2, second paragraph",
    says="At s = 12, sparsity is weak as Section 5 defines it.",
    test="Theorem 1's test says weak there.",
    note="Whether that test finds the regime of the linear program is judged under "
    "theorem-1-solves-programme.",
)
def weak_at_12(boundaries: pd.DataFrame) -> Cases:
    rows = boundaries.query("s == 12")
    return true(rows, "s={s}", rows.printed_regime == "weak")


QUESTION = Question(tables=("boundaries",), measure=measure)
