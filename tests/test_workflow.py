"""The real workflow, from study files to pages, on small studies."""

import json
import shutil
from html import escape

import pytest
from checkout import ROOT, Checkout, broken_links
from numpy.testing import assert_allclose, assert_array_equal

import sparse_bandits as sb

LABEL = "=<b>$x^$ {a} 'b' | `c` 100% é"
OWN_STUDY = f"""
problems: [{{means_file: arms.csv}}, {{means: [1, -0.5], sigma: 2}}]
policies: [{{name: ucb, c: 0.5, label: "{LABEL}"}}]
horizon: 300
runs: 1
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("run") / "it's a café", own_source=False)
    checkout.write(
        "config/studies/figure3.yaml",
        "problems: {d: 5, s: 2, best: 0.9, gap: [0.5, 0.25]}\n"
        "policies: [ucb, sparse-ucb]\nhorizon: 1e6\nruns: 30\nseed: 7\n",
    )
    checkout.write("my $tudy.v2.yaml", OWN_STUDY)
    checkout.write("arms.csv", "mean\n0.2\n0.9\n0\n")
    checkout.write("config/config.yaml", "studies: [figure3, my $tudy.v2.yaml]")
    checkout.snakemake(cores=8)
    return checkout


def test_every_output_is_made(checkout):
    stems = ("figure1", "figure2", "figure3", "my $tudy.v2")
    expected = {f"{stem}.{kind}" for stem in stems for kind in ("png", "pdf")}
    tables = {f"lower_bounds.{kind}" for kind in ("csv", "md", "tex")}
    assert set(checkout.contents("figures/*")) == expected | tables
    assert tables | {"regret.csv"} < set(checkout.contents("results/tables/*"))
    for name in ("replication", "bounds"):
        cells = json.loads((checkout.root / f"results/notebooks/{name}.ipynb").read_bytes())[
            "cells"
        ]
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert sum("image/png" in output.get("data", {}) for output in outputs) >= 2
        assert not [output for output in outputs if output["output_type"] in ("error", "stream")]


def test_pages_work_offline_and_their_links_lead_somewhere(checkout):
    pages = checkout.contents("results/report/*")
    assert set(pages) == {"index.html", "replication.html", "bounds.html"}
    assert broken_links(checkout.root / "results/report") == []
    assert b"<math" in pages["bounds.html"]


def test_tables_hold_what_the_library_computes(checkout):
    results, label = sb.load(checkout.root), "d=5, s=2, best=0.9, gap=0.25"
    problem = sb.Problem.two_level(5, 2, 0.9, 0.25)
    ucb, sparse = (sb.simulate(problem, name, 1e6, 30, seed=7) for name in ("ucb", "sparse-ucb"))
    assert results.problem("figure3", label) == problem
    assert_array_equal(results.runs("figure3", label, "sparse-ucb").regret, sparse.regret)

    rows = results.regret.query("problem == @label and policy == 'sparse-ucb'")
    assert_array_equal(rows.t, sparse.times)
    assert_allclose(rows["mean"], sparse.regret.mean(axis=0))
    assert_allclose(rows.se, sparse.regret.std(axis=0, ddof=1) / 30**0.5, atol=1e-12)
    phases = results.regret_by_phase.query("problem == @label and policy == 'sparse-ucb'")
    assert_allclose(phases.groupby("t")["mean"].sum(), rows["mean"])
    differences = results.differences.query("problem == @label")
    assert_allclose(differences["mean"], (sparse.regret - ucb.regret).mean(axis=0), atol=1e-9)
    bounds = results.lower_bounds.set_index("problem").loc[label]
    assert (bounds.regime, bounds.lower_bound, bounds.linprog) == ("strong", 2, 2)
    assert bounds.upper_bound == pytest.approx(sb.upper_bound(problem, 1e6))


def test_a_label_stays_text(checkout):
    assert LABEL in set(sb.load(checkout.root).regret.policy)
    assert f",'{LABEL},".encode() in checkout.contents("results/tables/*")["regret.csv"]
    page = (checkout.root / "results/report/index.html").read_text(encoding="utf-8")
    assert escape("<b>$x^$") in page
    assert "<b>" not in page


def test_a_second_run_simulates_nothing_and_touches_nothing(checkout):
    patterns = ("figures/*", "results/shards/**/*", "results/tables/*", "results/build/**/*")
    before = [checkout.stamps(pattern) for pattern in patterns]
    assert checkout.simulated_by() == []
    assert [checkout.stamps(pattern) for pattern in patterns] == before


def test_snakemake_makes_its_own_report(checkout):
    checkout.snakemake("--report", "report.html")
    assert "two changes of measure" in (checkout.root / "report.html").read_text(encoding="utf-8")


def test_one_core_from_nothing_gives_the_bytes_of_eight(checkout):
    patterns = ("figures/*", "results/tables/*")
    before = [checkout.contents(pattern) for pattern in patterns]
    # The figures stay, as in a fresh clone, and must not pass for finished work.
    checkout.write("figures/figure3.png", "stale")
    for folder in ("results", ".snakemake"):
        shutil.rmtree(checkout.root / folder)
    checkout.snakemake(cores=1)
    assert [checkout.contents(pattern) for pattern in patterns] == before


def test_editing_a_plot_redraws_it_and_simulates_nothing(checkout):
    before = checkout.contents("figures/*")
    checkout.copy("src")
    checkout.edit("src/sparse_bandits/_report/regret_figure.py", "(log scale)", "(log)")
    assert checkout.simulated_by() == []
    changed = {name for name, _ in checkout.contents("figures/*").items() - before.items()}
    assert changed == {"figure3.png", "figure3.pdf", "my $tudy.v2.png", "my $tudy.v2.pdf"}


def test_a_bad_study_stops_the_workflow_before_any_job(tmp_path):
    checkout = Checkout(tmp_path)
    checkout.edit("config/studies/figure4.yaml", "sparse-ucb", "sparse-ubc")
    output = checkout.snakemake(succeeds=False)
    assert (
        "figure4.yaml: policies: unknown policy 'sparse-ubc'; did you mean 'sparse-ucb'?" in output
    )
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("name", ["audit", "policies", "replication", "bounds"])
def test_notebooks_are_stored_without_outputs(name):
    cells = json.loads((ROOT / f"notebooks/{name}.ipynb").read_bytes())["cells"]
    assert not any(cell.get("outputs") for cell in cells)
