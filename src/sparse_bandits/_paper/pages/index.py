"""The pages that no notebook makes: the front page, the further studies and the evidence."""

from itertools import islice
from typing import Any

from sparse_bandits._paper.pages import claim_blocks, comparisons, figure_blocks
from sparse_bandits._paper.pages.figure_blocks import ASYMPTOTIC, CURVES, INTERVALS, OF_PAPER
from sparse_bandits._plots.catalogue_text import CAVEAT, findings
from sparse_bandits._plots.layout import UNUSED, Layout
from sparse_bandits._plots.numbers import MOST_ROWS
from sparse_bandits._report import markup, summaries
from sparse_bandits._report.site import PAPER_FIGURES, Site

STUDY_CAPTIONS = {
    "catalogue": "The items' rates from the best down, and mean regret.",
    "curves": CURVES,
    "sweep": "Mean regret at the horizon, against a key of the grid. "
    "A policy without that key is drawn level.",
    "ranking": "Mean regret at the horizon, a dot for each cell. The table gives intervals.",
    "heat map": "Mean regret at the horizon of each cell. The table gives intervals.",
}
ITEMS = (
    "The allocation is the lower bound's pulls over log T, and is 0 for an optimal item. Pulls "
    "are means over the runs, at each policy's horizon."
)
TABLES = {
    "claims": "claims",
    "claim_cases": "their cases",
    "standings": "leaderboard",
    "regret": "regret",
    "regret_by_phase": "regret by phase",
    "differences": "paired differences",
    "slopes": "slopes",
    "lower_bounds": "bounds",
    "items": "named items",
}


def page(site: Site, name: str, layouts: dict[str, Layout]) -> str:
    """`layouts` has that of each further study's figure."""
    if name == "evidence.html":
        return markup.page(site, name, claim_blocks.evidence(site), contents=False)
    own = [study for study in site.further if site.home_of(study) == name]
    studies = [_study(site, study, layouts[study]) for study in own]
    if name == "studies.html":
        return markup.page(site, name, markup.render("studies.html", studies=studies))
    body = markup.render(
        "index.html",
        site=site,
        outcome=_outcome(site),
        glance=claim_blocks.at_a_glance(site) if site.audit else "",
        figures=[_thumbnail(site, name) for name in PAPER_FIGURES if _is_shown(site, name)],
        studies=studies,
        tables={
            TABLES[name]: site.link(site.tables[name]) for name in TABLES if name in site.tables
        },
    )
    return markup.page(site, name, body, contents=len(studies) > 1)


def _outcome(site: Site) -> dict[str, list[dict[str, Any]]]:
    """The table's rows, by kind."""
    kinds: dict[str, list[dict[str, Any]]] = {}
    if "outcome" in site.tables:
        places = site.table("claims").set_index("id").place.str.split(r"[,;]| \(").str[0]
        for row in site.table("outcome").fillna("").to_dict("records"):
            shown = {str(column): value for column, value in row.items()}
            shown["claims"] = [{"id": id, "place": places[id]} for id in row["claims"].split()]
            if picture := row["picture"]:
                shown["png"] = (site.folder / picture).read_bytes()
                stem = picture.removesuffix("png")
                shown["files"] = {form.upper(): site.link(stem + form) for form in ("pdf", "csv")}
            kinds.setdefault(row["kind"], []).append(shown)
    return kinds


def _is_shown(site: Site, figure: str) -> bool:
    return figure in site.figures and site.home_of(figure) == "replication.html"


def _thumbnail(site: Site, name: str) -> dict[str, Any]:
    subject, alt, _ = OF_PAPER[name]
    return {
        "name": PAPER_FIGURES[name],
        "subject": subject,
        "alt": alt,
        "png": (site.folder / site.figures[name]).read_bytes(),
        "link": site.figure_link(name),
        "files": figure_blocks.files_of(site, name),
    }


def _caption(layout: Layout) -> str:
    kind, bands = layout["kind"], layout["figure"]["bands"]
    one_scale = kind == "curves" and layout["figure"]["xscale"]
    subject = "Mean regret against the horizon." if one_scale else STUDY_CAPTIONS[kind]
    if "bands" in UNUSED.get(kind, ()):
        return subject
    if isinstance(bands, str):
        return " ".join([subject, *[INTERVALS] * (bands == "interval"), ASYMPTOTIC])
    low, high = (f"{100 * level:g}%" for level in bands)
    return f"{subject} Bands run from the {low} to the {high} quantile of regret. {ASYMPTOTIC}"


def _study(site: Site, name: str, layout: Layout) -> str:
    results, caption = site.results([name]), _caption(layout)
    items = summaries.items_summary(results, name)
    problems_of: dict[str, list[str]] = {}  # a finding that several share is given once
    for problem, rivals in islice(layout["catalogues"].items(), MOST_ROWS):
        problems_of.setdefault(findings(results, name, problem, rivals), []).append(problem)
    return markup.render(
        "study.html",
        name=name,
        figure=figure_blocks.block(site, name, f"The {name} study", caption),
        findings=problems_of,
        caveat=CAVEAT,
        comparison=comparisons.within_study(results, name),
        rival=comparisons.strongest_rival(site, results, name),
        items=""
        if items is None
        else markup.folded("The best items", markup.table(items, ITEMS, by="Problem")),
    )
