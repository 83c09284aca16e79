"""Templates, tables and pictures as HTML, and the frame of every page. All work offline."""

import re
from base64 import b64encode
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from sparse_bandits._plots.numbers import MISSING, MOST_COLUMNS, MOST_ROWS
from sparse_bandits._report.site import PAGES, PAPER, Site, anchor
from sparse_bandits._report.summaries import WINNER

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEAST_SECTIONS = 2  # for which a page gets contents
HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>', re.DOTALL)
NUMBER = re.compile(rf"({WINNER} )?([-−×\d∞]|{MISSING}$|best)")


def render(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(content)


def page(site: Site, name: str, body: str, contents: bool = True) -> str:
    """The contents go before the first section."""
    sections = HEADING.findall(body)
    start = body.index('<h2 id="') if contents and len(sections) >= LEAST_SECTIONS else len(body)
    notebook = f"results/notebooks/{name.removesuffix('.html')}.ipynb"
    return render(
        "page.html",
        site=site,
        name=name,
        opening=body[:start],
        sections=sections,
        rest=body[start:],
        notebook=notebook if notebook in site.files else None,
    )


def table(rows: pd.DataFrame, caption: str = "", by: str | None = None, cards: bool = False) -> str:
    """The column `by` heads groups of rows. With `cards`, a narrow screen gets a block a row."""
    cells = rows.drop(columns=by) if by else rows
    shown = cells.iloc[:MOST_ROWS, :MOST_COLUMNS].astype(object).fillna(MISSING).astype(str)
    headings = rows[by] if by else [None] * len(rows)
    pairs = zip(headings, shown.to_numpy().tolist(), strict=False)
    return render(
        "table.html",
        caption=caption,
        columns=list(shown.columns),
        numeric=[all(map(NUMBER.match, column)) for _, column in shown.items()],
        groups=[(key, [row for _, row in its]) for key, its in groupby(pairs, lambda p: p[0])],
        cards=cards,
        shape=shown.shape,
        whole=cells.shape,
        winner=WINNER,
    )


def folded(summary: str, body: str) -> str:
    return render("folded.html", summary=summary, body=body)


def picture(figure: "Figure", alt: str, caption: str) -> str:
    """One that a notebook has drawn."""
    from sparse_bandits._plots.style import UNDATED  # Matplotlib is slow to import

    figure.savefig(png := BytesIO(), format="png", metadata=UNDATED["png"])
    about: dict[str, Any] = {"id": None, "title": None, "links": {}, "sources": {}}
    return render("figure.html", png=png.getvalue(), alt=alt, caption=caption, **about)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sparse_bandits._report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["embedded"] = lambda png: f"data:image/png;base64,{b64encode(png).decode()}"
    environment.globals |= {"PAGES": PAGES, "PAPER": PAPER, "anchor": anchor}
    return environment
