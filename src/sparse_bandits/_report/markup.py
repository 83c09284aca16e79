"""This module sets up the templates, and renders tables. Pages need no network and no script."""

import re
from base64 import b64encode
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pandas as pd
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sparse_bandits._plots.numbers import MISSING, MOST_COLUMNS, MOST_ROWS
from sparse_bandits._report import studies, summaries
from sparse_bandits._report.markdown import markdown_html, notebook_html
from sparse_bandits._report.site import anchor
from sparse_bandits._report.summaries import WINNER

HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>', re.DOTALL)
NUMBER = re.compile(rf"({WINNER} )?([-−×\d∞]|{MISSING}$|best)")


@cache
def templates(*packages: str) -> Environment:
    """Return an environment with the templates of this package and of the given ones."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, __package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "data_url": _data_url,
        "headings": HEADING.findall,
        "markdown": markdown_html,
        "notebook": notebook_html,
    }
    environment.globals |= {"studies": studies, "summaries": summaries, "WINNER": WINNER}
    environment.globals |= {"anchor": anchor, "table": table, "MISSING": MISSING}
    return environment


def table(
    rows: pd.DataFrame, caption: str = "", by: str | None = None, cards: bool = False
) -> Markup:
    """Render a table, with its rows grouped under the values of the column `by`.

    With `cards`, a narrow screen shows each row as a block.
    """
    cells = rows.drop(columns=by) if by else rows
    shown = cells.iloc[:MOST_ROWS, :MOST_COLUMNS].astype(object).fillna(MISSING).astype(str)
    headings = rows[by] if by else [None] * len(rows)
    groups = groupby(zip(headings, shown.to_numpy().tolist(), strict=False), itemgetter(0))
    template = templates().get_template("table.html")
    html = template.render(
        caption=caption,
        columns=list(shown.columns),
        numeric=[all(map(NUMBER.match, column)) for _, column in shown.items()],
        groups=[(heading, [row for _, row in group]) for heading, group in groups],
        cards=cards,
        shape=shown.shape,
        full_shape=cells.shape,
    )
    return Markup(html)


def _data_url(png: Path) -> str:
    return f"data:image/png;base64,{b64encode(png.read_bytes()).decode()}"
