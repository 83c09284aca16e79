"""This module prepares each claim's card and evidence for the templates."""

import re
from typing import Any

import pandas as pd

from sparse_bandits._paper import claims_table
from sparse_bandits._paper.audit import findings, registry
from sparse_bandits._paper.audit.cases import READINGS
from sparse_bandits._paper.audit.claim import Claim, Part
from sparse_bandits._paper.audit.control import table_of_controls
from sparse_bandits._paper.pages.case_plot import case_plot
from sparse_bandits._paper.pages.contents import PaperSite
from sparse_bandits._plots.numbers import MOST_ROWS

DRAWN_IN = {"additive": "catalogue"}  # this question has no figure, but that study shows its runs
CASES_SHOWN = 6  # further cases are folded away

Record = dict[Any, Any]


def tally(site: PaperSite) -> str:
    tested = _tested(site)
    others = len(site.table("claims")) - len(tested)
    return claims_table.tally(tested) + bool(others) * (
        f" Left out are {others} that need a study which this run does not have."
    )


def _tested(site: PaperSite) -> pd.DataFrame:
    """Return the rows of the claims table for which this run has the evidence."""
    ids = [claim.id for claim in registry.claims() if site.tables.keys() >= set(claim.tables)]
    table = site.table("claims")
    return table[table.id.isin(ids)]


def cards(site: PaperSite) -> dict[str, list[Record]]:
    """Return the rows of the claims table with their links, by part of the paper."""
    definitions, tested = {claim.id: claim for claim in registry.claims()}, _tested(site)
    parts: dict[str, list[Record]] = {}
    for row in tested.fillna({"severity": "none"}).astype(object).fillna("").to_dict("records"):
        # A note may mention other claims, whose ids become links.
        pieces = re.split(r"(\w+(?:-\w+)+)", row["note"])
        row["note"] = [(piece, piece in tested.id.array) for piece in pieces if piece]
        row["counted_here"] = row["counted_under"] in tested.id.array
        parts.setdefault(row["part"], []).append(row | _links(site, definitions[row["id"]]))
    return parts


def _links(site: PaperSite, claim: Claim) -> Record:
    questions = registry.studied_for(claim)
    studies = [DRAWN_IN.get(name, study) for name, study in site.audit.items() if name in questions]
    tables = [name for table in claim.tables for name in (table, table_of_controls(table))]
    return {
        "pictures": {study: site.figure_link(study) for study in studies if study in site.figures},
        "files": site.table_links(tables),
        "stated_at": "bounds.html#section-theorem-4-in-full" * (claim.id == "theorem-4"),
        "in_published_abstract": claim.order[0] == Part.PUBLISHED,
    }


def readings(site: PaperSite) -> dict[Any, list[Record]]:
    """Return each claim's cases under each reading, as plots and a table, by claim id."""
    cases = site.table("claim_cases").fillna({"quantity": "", "setting": ""})
    by_claim: dict[Any, list[Record]] = {}
    for (claim, reading), rows in cases.groupby(["id", "reading"], sort=False):
        by_claim.setdefault(claim, []).append(_reading(str(reading), rows))
    return by_claim


def _reading(name: str, cases: pd.DataFrame) -> Record:
    table = pd.DataFrame(
        {
            "Case": findings.case_name(case),
            "Quantity": case.quantity or "the statement",
            "Value": findings.value_text(case),
            "Needed": findings.allowed_text(case),
            "Status": case.status,
        }
        for case in findings.most_telling(cases).head(CASES_SHOWN + MOST_ROWS).itertuples()
    )
    table = table.drop(columns="Quantity") if cases.quantity.nunique() == 1 else table
    return {
        "title": READINGS[name],
        "plots": [  # different quantities cannot share an axis
            {
                "quantity": quantity,
                "svg": case_plot(rows),
                "counts": dict(rows.status.value_counts()),
            }
            for quantity, rows in cases.groupby("quantity", sort=False)
        ],
        "first": table.head(CASES_SHOWN),
        "rest": table.iloc[CASES_SHOWN:],
        "left_out": len(cases) - len(table),
    }
