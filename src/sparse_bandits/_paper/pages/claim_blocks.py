"""The audit as HTML: the verdicts at a glance, each claim with its links, and its evidence."""

import re
from typing import Any

import pandas as pd

from sparse_bandits._paper.audit import findings
from sparse_bandits._paper.audit.cases import AMENDED, AMENDED_CONTROL, CONTROL, STATED
from sparse_bandits._paper.audit.verdicts import VERDICTS
from sparse_bandits._paper.claims_table import tally
from sparse_bandits._paper.pages import figure_blocks
from sparse_bandits._paper.pages.case_plot import case_plot
from sparse_bandits._plots.numbers import MOST_ROWS
from sparse_bandits._report import markup
from sparse_bandits._report.site import PAPER, Site

PUBLISHED = "https://proceedings.mlr.press/v65/kwon17a.html"  # its abstract is not arXiv's
# For each filter, the name of each choice.
FILTERS = {
    "verdict": {verdict: verdict for verdict in VERDICTS},
    "severity": {"major": "major", "minor": "minor", "slip": "slip", "none": "none"},
    "source": {"paper": "the paper", "blog": "the blog", "ours": "our criterion"},
}
READINGS = {
    STATED: "The claim as stated",
    AMENDED: "The claim as amended",
    CONTROL: "The control, which should fail",
    AMENDED_CONTROL: "The control under the amendment, which should fail too",
}
DRAWN_IN = {"additive": "catalogue"}  # a study that has no figure, and one that shows its runs
CASES_SHOWN = 6  # before the fold


def at_a_glance(site: Site) -> str:
    claims = site.table("claims").fillna("")
    return markup.render("glance.html", site=site, tally=tally(claims), parts=_parts(site))


def claims(site: Site) -> str:
    parts = _parts(site)
    every = [claim for its in parts.values() for claim in its]
    counts = {key: pd.Series([claim[key] for claim in every]).value_counts() for key in FILTERS}
    return markup.render("claims.html", site=site, parts=parts, filters=FILTERS, counts=counts)


def crossovers(site: Site) -> str:
    if "crossovers" not in site.tables:
        return ""
    caption = (
        "A crossover is the horizon past which SparseUCB's mean regret stays under UCB's. Its "
        "interval runs from the last checkpoint at which UCB is clearly ahead to the first from "
        "which SparseUCB stays clearly ahead."
    )
    return markup.table(findings.crossover_summary(site.table("crossovers")), caption)


def figures(site: Site) -> str:
    blocks = [
        figure_blocks.of_question(site, question)
        for question, study in site.audit.items()
        if study in site.figures and site.home_of(study) == "audit.html"
    ]
    return f'<div class="figures">{"".join(blocks)}</div>'


def evidence(site: Site) -> str:
    cases = site.table("claim_cases").fillna({"quantity": "", "setting": ""})
    readings: dict[Any, list[dict[str, Any]]] = {}
    for (claim, reading), rows in cases.groupby(["id", "reading"], sort=False):
        readings.setdefault(claim, []).append(_reading(str(reading), rows))
    return markup.render("evidence.html", site=site, parts=_parts(site), readings=readings)


def _reading(name: str, cases: pd.DataFrame) -> dict[str, Any]:
    telling = findings.most_telling(cases).head(CASES_SHOWN + MOST_ROWS)
    rows = pd.DataFrame(
        {
            "Case": findings.case_name(case),
            "Quantity": case.quantity or "the statement",
            "Value": findings.value_text(case),
            "Needed": findings.allowed_text(case),
            "Status": case.status,
        }
        for case in telling.itertuples()
    )
    rows = rows.drop(columns="Quantity") if cases.quantity.nunique() == 1 else rows
    first, rest = rows.head(CASES_SHOWN), rows.iloc[CASES_SHOWN:]
    return {
        "title": READINGS[name],
        "plots": [  # quantities share no axis
            {"quantity": quantity, "svg": case_plot(its), "counts": dict(its.status.value_counts())}
            for quantity, its in cases.groupby("quantity", sort=False)
        ],
        "first": markup.table(first),
        "rest": markup.table(rest) if len(rest) else "",
        "folded": len(rest),
        "left_out": len(cases) - len(rows),
    }


def _parts(site: Site) -> dict[str, list[dict[str, Any]]]:
    parts: dict[str, list[dict[str, Any]]] = {}
    table = site.table("claims").fillna("")
    ids = set(table.id)
    for row in table.to_dict("records"):
        claim = {str(column): value for column, value in row.items()}
        pieces = re.split(r"(\w+(?:-\w+)+)", claim["note"])  # it may name other claims
        claim["note"] = [(piece, piece in ids) for piece in pieces if piece]
        parts.setdefault(claim["part"], []).append(claim | _links(site, claim))
    return parts


def _links(site: Site, claim: dict[str, Any]) -> dict[str, Any]:
    # A study's own name may hold the comma that parts them.
    named = [name for name in site.audit.values() if f", {name}, " in f", {claim['studies']}, "]
    studies = [name for name in map(DRAWN_IN.get, named, named) if name in site.figures]
    tables = [name + end for name in claim["tables"].split(", ") for end in ("", "_controls")]
    return {
        "severity": claim["severity"] or "none",
        "pictures": {study: site.figure_link(study) for study in studies},
        "files": {
            f"{name}.csv": site.link(site.tables[name]) for name in tables if name in site.tables
        },
        "tested": all(name in site.tables for name in claim["tables"].split(", ")),
        "paper": PUBLISHED if claim["id"].startswith("abstract-") else PAPER,
    }
