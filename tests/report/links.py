"""These helpers read a report's pages without a browser."""

import re
from html import unescape
from urllib.parse import unquote, urlsplit

from sparse_bandits._common.digests import PACKAGE

FILTERS = f"<script>{(PACKAGE / '_paper/pages/templates/filters.js').read_text().strip()}</script>"
PAPER = {"https://arxiv.org/abs/1706.01383", "https://proceedings.mlr.press/v65/kwon17a.html"}


def read_pages(folder):
    """Return each page's HTML by file name, without the bytes of its pictures."""
    pages = {path.name: path.read_text("utf-8") for path in folder.glob("*.html")}
    return {name: re.sub(r'"data:[^"]*"', '"data:"', page) for name, page in pages.items()}


def broken_links(folder):
    """List any scripts but the filters', repeated ids, and links to a missing file or anchor."""
    pages, broken = read_pages(folder), []
    ids = {name: re.findall(r' id="([^"]*)"', page) for name, page in pages.items()}
    for name, page in pages.items():
        broken += re.findall("<script", page.replace(FILTERS * (name == "audit.html"), ""))
        broken += [f"{name} repeats {id}" for id in set(ids[name]) if ids[name].count(id) > 1]
        for target in set(re.findall(r' (?:href|src)="(?!data:)([^"]*)"', page)) - PAPER:
            link = urlsplit(unescape(target))
            file, place = unquote(link.path) or name, unquote(link.fragment)
            if not (folder / file).is_file() or (place and place not in ids.get(file, ())):
                broken.append(f"{name} links to {target}")
    return broken
