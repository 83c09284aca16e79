"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from checkout import ROOT

from sparse_bandits._study.grid import read_study


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return "\n".join(found)


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_python_examples(page):
    scope = {}
    exec(blocks(page, "python"), scope)
    assert scope["runs"].pulls.sum() == 100 * 10**9


def test_the_example_study(tmp_path):
    (tmp_path / "my-study.yaml").write_text(blocks("docs/studies.md", "yaml"))
    assert len(list(read_study(tmp_path / "my-study.yaml").cells())) == 9


def test_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
