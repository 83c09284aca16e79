"""The two rules that turn cases into a verdict. docs/audit.md gives them in words."""

from sparse_bandits._audit.cases import FAILS, HOLDS, UNCLEAR, Cases, all_hold
from sparse_bandits._audit.settings import statuses

VERDICTS = ("supported", "conditional", "contradicted", "inconclusive")
SUPPORTED, CONDITIONAL, CONTRADICTED, INCONCLUSIVE = VERDICTS


def for_every_case(stated: Cases, under_condition: Cases | None = None) -> str:
    status = all_hold(stated.status)
    if status != FAILS:
        return SUPPORTED if status == HOLDS else INCONCLUSIVE
    if under_condition is None:
        return CONTRADICTED
    rescues = {HOLDS: CONDITIONAL, FAILS: CONTRADICTED, UNCLEAR: INCONCLUSIVE}
    return rescues[all_hold(under_condition.status)]


def by_setting(cases: Cases) -> str:
    """Another bonus than the paper's can save a sentence, but cannot count against it."""
    table = statuses(cases)
    at_paper_c = set(table.status[table.paper_c])
    if at_paper_c == {HOLDS}:
        return SUPPORTED
    if FAILS in at_paper_c and HOLDS in set(table.status):
        return CONDITIONAL
    return CONTRADICTED if at_paper_c == {FAILS} else INCONCLUSIVE
