"""The manual's examples run, and its links lead somewhere."""

import ast
import doctest
import re
from inspect import isclass, isfunction

import pytest
from checkout import ROOT

import sparse_bandits as sb
from sparse_bandits import contract
from sparse_bandits._agent.agent import Agent
from sparse_bandits._common.digests import imported_by
from sparse_bandits._engine.loading.code import shipped
from sparse_bandits._studies.grid import read_study
from sparse_bandits._studies.results import Results


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return "\n".join(found)


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_python_examples(page):
    scope = {}
    exec(blocks(page, "python"), scope)
    assert scope["runs"].pulls.sum() == 100 * 10**9


def test_the_how_to_shows_the_example_file_and_runs_it(monkeypatch):
    monkeypatch.chdir(ROOT)
    code, scope = blocks("docs/your-policy.md", "python"), {}
    assert (ROOT / "examples/my_policy.py").read_text("utf-8") in code
    exec(code, scope)
    assert scope["runs"].pulls.sum() == 100 * 10**9
    assert len(list(read_study(ROOT / "examples/my_study.yaml").cells())) == 15


def test_every_shipped_policy_is_described():
    page = (ROOT / "docs/policies.md").read_text("utf-8")
    assert [name for name in shipped() if not re.search(rf"(\| `|## ){name}\b", page)] == []


def test_the_example_study(tmp_path):
    (tmp_path / "my-study.yaml").write_text(blocks("docs/studies.md", "yaml"))
    assert len(list(read_study(tmp_path / "my-study.yaml").cells())) == 9


def test_the_example_of_counts(tmp_path):
    (tmp_path / "clicks.csv").write_text(blocks("docs/files.md", "csv"))
    (tmp_path / "clicks.yaml").write_text(blocks("docs/files.md", "yaml"))
    (problem,) = read_study(tmp_path / "clicks.yaml").problems
    assert (problem.names, problem.means[0], problem.s) == (("red hat", "007"), 0.1, 1)


def test_the_readme_shows_the_study_of_books():
    assert blocks("README.md", "yaml") == (ROOT / "examples/books.yaml").read_text("utf-8")
    (problem,) = read_study(ROOT / "examples/books.yaml").problems
    assert (problem.d, problem.s) == (10_000, 67)


def test_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


PUBLIC = {name: getattr(module, name) for module in (sb, contract) for name in module.__all__}
DEFINED = {name: value for name, value in PUBLIC.items() if isfunction(value) or isclass(value)}


@pytest.mark.parametrize("name", DEFINED)
def test_a_public_name_has_an_example_that_runs(name, monkeypatch):
    monkeypatch.chdir(ROOT / "tests/data/format-1")
    assert "Examples\n    --------" in DEFINED[name].__doc__
    runner, returned = doctest.DocTestRunner(), {"load": [Results], "agent": [Agent]}.get(name, [])
    for documented in (DEFINED[name], *returned):
        for example in doctest.DocTestFinder().find(documented, globs=dict(vars(contract))):
            runner.run(example)
    assert (runner.failures, runner.tries > 0) == (0, True)


def test_each_part_imports_only_from_those_above_it_in_the_layout():
    page = (ROOT / "docs/development.md").read_text("utf-8").partition("## Layout")[2]
    parts = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", page.partition("\n## ")[0], re.MULTILINE)
    package = ROOT / "src/sparse_bandits"
    for path in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = parts.index(path.relative_to(package).parts[0].removesuffix(".py"))
        for module in imported_by(ast.parse(path.read_bytes()), ""):
            if module.startswith("sparse_bandits."):
                assert parts.index(module.split(".")[1]) <= own, f"{path} imports {module}"
