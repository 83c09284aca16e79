"""This module renders Markdown and executed notebooks as HTML, with formulas in MathML."""

import re
from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath


def markdown_html(text: str) -> Markup:
    """Render our own prose. HTML passes through, so a user's text must not be given."""
    return Markup(MarkdownWithMath(_Renderer(escape=False)).render(str(text)))


def notebook_html(path: Path) -> Markup:
    """Render a notebook's prose, code and outputs as a part of a page."""
    exporter = HTMLExporter(
        template_name="basic",
        filters={"markdown2html": _markdown_cell},
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    return Markup(exporter.from_filename(str(path))[0])


def _markdown_cell(text: str) -> str:
    """Render a cell. The notebook's title becomes a section, since the page has its own title."""
    return str(markdown_html(re.sub(r"\A# ", "## ", text)))


class _Renderer(IPythonRenderer):
    """Browsers display MathML themselves, whereas MathJax would have to be downloaded."""

    def heading(self, text: str, level: int, **_: Any) -> str:
        name = "-".join(re.findall(r"\w+", re.sub("<.*?>|&.*?;", "", text).lower()))
        return f'<h{level} id="section-{name}">{text}</h{level}>\n'

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")


def _mathml(latex: str, display: str) -> str:
    # Browsers put no space around a function's name.
    return convert(latex.replace(r"\log", r"\,\log\,"), display=display)
