"""A figure on a page: its name, its picture, how to read it, and its files."""

from collections.abc import Iterable
from inspect import signature
from pathlib import PurePosixPath

from sparse_bandits._report.markup import render
from sparse_bandits._report.site import FOLDER, PAPER_FIGURES, Site, anchor

INTERVALS = "Bands are pointwise 95% intervals for the mean, often thinner than the line."
ASYMPTOTIC = "The lower bound is asymptotic, so regret may lie under it."
BANDS = f"{INTERVALS} {ASYMPTOTIC}"
CURVES = "Mean regret against the horizon, early in linear time (above) and in log time (below)."
# For each of the paper's: its subject, what the picture holds, and how to read it.
OF_PAPER = {
    "figure1": (
        "The changes of measure behind the lower bound",
        "Two plots of the arms' means. On the left a good arm is raised above the best. On the "
        "right a bad arm is raised above the best, and a good arm falls to 0.",
        "Arm i is pulled about cᵢ log T times. This is a diagram, and its means are illustrative.",
    ),
    "figure2": (
        "The skeleton of SparseUCB",
        "A flow chart. With fewer than s active arms, play a round-robin; else with fewer than s "
        "arms sampled enough, force-log; else UCB. Then update the sets and test again.",
        "Each dot is a test. This is a diagram, and its CSV lists the phases and their conditions.",
    ),
    "figure3": (
        "Regret as the gap varies",
        "Line charts of each policy's regret and the lower bound over time, a column for each gap.",
        f"{CURVES} {BANDS}",
    ),
    "figure4": (
        "Regret as the number of good arms varies",
        "Line charts of each policy's regret and the lower bound over time, a column for each s.",
        f"{CURVES} {BANDS}",
    ),
}


def of_paper(site: Site, name: str) -> str:
    subject, alt, caption = OF_PAPER[name]
    return block(site, name, f"{PAPER_FIGURES[name]}. {subject}", caption, alt)


def of_question(site: Site, question: str) -> str:
    from sparse_bandits._paper.audit.registry import questions  # slow to import

    if question not in site.audit:
        return f"<p>This run has no study for the question {question}.</p>"
    its, study = questions()[question], site.audit[question]
    tables = signature(its.draw).parameters if its.draw else ()
    return block(site, study, f"The {study} study", its.caption, tables=tables)


def block(
    site: Site, name: str, title: str, caption: str, alt: str = "", tables: Iterable[str] = ()
) -> str:
    """`tables` are those from which it is drawn, if it has no CSV of its own."""
    return render(
        "figure.html",
        id=anchor("figure", name),
        png=(site.folder / site.figures[name]).read_bytes(),
        title=title,
        caption=caption,
        alt=alt or f"Charts of {title[0].lower()}{title[1:]}. {caption}",
        links=files_of(site, name),
        sources={f"{table}.csv": site.link(site.tables[table]) for table in tables},
    )


def files_of(site: Site, name: str) -> dict[str, str]:
    png, csv = site.figures[name], f"{FOLDER}/{name}.csv"
    files = {"PDF": str(PurePosixPath(png).with_suffix(".pdf")), "PNG": png}
    files |= {"CSV": csv} if csv in site.files else {}
    tex = f"{FOLDER}/{name}.tex"
    files |= {"LaTeX table": tex} if tex in site.files else {}
    return {form: site.link(file) for form, file in files.items()}
