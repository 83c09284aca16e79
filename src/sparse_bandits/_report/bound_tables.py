"""The bound table as a page shows it: every column explained, and every policy's slope."""

from sparse_bandits._common.text import horizon_text
from sparse_bandits._plots.numbers import MISSING, number_text
from sparse_bandits._report import markup
from sparse_bandits._report.site import PAPER_FIGURES, Site
from sparse_bandits._report.summaries import (
    BOUND_COLUMNS,
    SLOPES_NOTE,
    slopes_summary,
)

SETTINGS = {"d": "d", "s": "s", "gap": "Gap", "sigma": "σ", "threshold": "Threshold"}
HEADINGS = (
    {"problem": "Problem"}
    | SETTINGS
    | {"seed": "Seed", "printed_regime": "Printed regime", "regime": "True regime"}
    | BOUND_COLUMNS
    | {"horizon": "T"}
)
MEANINGS = {
    "problem": "Its settings or its file, under the study that plays it. best is the best mean.",
    "d": "The number of arms.",
    "s": "The number of good arms, whose means lie above the threshold.",
    "gap": "The paper's Δₛ: the best mean less that of the weakest good arm.",
    "sigma": "The noise of Gaussian rewards, or the scale that policies assume for others.",
    "threshold": "The known level between good and bad means. In the paper it is 0.",
    "seed": "That of the simulated rewards. No bound depends on it.",
    "printed_regime": "Whether sparsity is strong or weak by the test in Theorem 1 or 3.",
    "regime": "Strong if the exact bound needs no pulls of bad arms at the order of log T.",
    "printed_lower_bound": "The lower bound's constant in front of log T, by the paper's formula.",
    "lower_bound": "The same constant, exactly: our solution of the paper's linear programme.",
    "linprog": "The same from SciPy's solver, as a check. A very large programme is not solved.",
    "lai_robbins": "The constant for a learner that knows nothing of sparsity.",
    "upper_bound_slope": "The constant in front of log T in the upper bound for SparseUCB.",
    "upper_bound": "The whole of that bound at T, corrected, with its additive term and c = 4.",
    "horizon": "The longest horizon to which the study plays the problem.",
}


def bounds(site: Site) -> str:
    rows = site.results(site.listed).lower_bounds
    table = rows[list(HEADINGS)].astype(object)
    for column in (*SETTINGS, *BOUND_COLUMNS):
        table[column] = rows[column].map(number_text)
    table["horizon"] = rows.horizon.map(horizon_text)
    table = table.rename(columns=HEADINGS).assign(Study=rows.study.replace(PAPER_FIGURES))
    caption = (
        f"A dash ({MISSING}) marks a value that does not apply. Each column is explained below."
    )
    # The copy in results/tables has the audit's sweeps as well.
    forms = {"CSV": "csv", "Markdown": "md", "LaTeX": "tex"}
    stem = next(file for file in site.files if file.endswith("figures/lower_bounds.csv"))[:-3]
    return markup.render(
        "bounds.html",
        table=markup.table(table, caption, by="Study", cards=True),
        meanings={HEADINGS[column]: MEANINGS[column] for column in HEADINGS},
        links={name: site.link(stem + form) for name, form in forms.items()},
    )


def slopes(site: Site) -> str:
    results = site.results(site.listed)
    tables = {
        PAPER_FIGURES.get(str(study), study): markup.table(
            slopes_summary(rows, results.lower_bounds), by="Problem"
        )
        for study, rows in results.slopes.groupby("study", sort=False)
    }
    return markup.render("slopes.html", note=SLOPES_NOTE, tables=tables)
