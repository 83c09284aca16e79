"""Whatever its grid, a study's figure shows every cell."""

import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from sparse_bandits._plots import study_figure, style
from sparse_bandits._plots.layout import layout_of, policies_of
from sparse_bandits._studies.grid import read_study
from sparse_bandits._studies.jobs import Grid
from sparse_bandits._studies.manifest import Manifest

ONE = "{d: 15, s: 7, best: 0.9, gap: 0.3}"
PAPER = "[ucb, sparse-ucb]"
SEVEN = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
GRIDS = {
    "curves": ("{d: 15, s: 7, best: 0.9, gap: [0.1, 0.2, 0.3]}", PAPER, None),
    "sweep of a gap": (f"{{d: 15, s: [2, 7], best: 0.9, gap: {SEVEN}}}", PAPER, "gap"),
    "sweep of the noise": (f"{{means: [1, 0], sigma: {SEVEN}}}", PAPER, "sigma"),
    "sweep with a stray": (
        f"[{{d: 4, s: 2, best: 1, gap: {SEVEN}}}, {{means: [1]}}]",
        PAPER,
        "gap",
    ),
    "sweep of c": (ONE, f"[{{name: [ucb, moss], c: {SEVEN}}}, {{name: imed, label: $^$}}]", "c"),
    "sweep of horizons": (ONE, f"{{name: ucb, horizon: {list(range(10, 30))}}}", "horizon"),
    "ranking": (f"{{d: [8, 9], s: [2, 3], best: [1, 2, 3, 4], gap: {SEVEN}}}", PAPER, None),
    "heat map": (
        "{d: [8, 9], s: 2, best: 1, gap: 0.5}",
        "{name: sparse-ucb, c: [1, 2], s: [1, 2], horizon: [10, 20], interpreted: [true, false], "
        "label: $x^$}",
        None,
    ),
}


def invented_results(study):
    """Each cell has a regret of its own, by which it can be found in the figure."""
    rows = [
        {"problem": problem, "policy": policy, "t": cell.horizon, "mean": 1000.5 + number}
        | {"sigma": cell.problem.sigma, "study": study.name, "runs": 2, "low": 0, "high": 2000}
        for number, (problem, policy, cell) in enumerate(study.cells())
    ]
    regret = pd.DataFrame(rows)
    bounds = regret.drop_duplicates("problem")[["study", "problem", "sigma"]].assign(lower_bound=1)
    manifest = Manifest(studies={study.name: Grid.of(study).problems})
    return SimpleNamespace(regret=regret, lower_bounds=bounds.assign(d=3, s=2), _manifest=manifest)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grid", GRIDS)
def test_every_cell_is_drawn(grid, tmp_path):
    problems, policies, key = GRIDS[grid]
    (tmp_path / "s.yaml").write_text(f"problems: {problems}\npolicies: {policies}\nhorizon: 100")
    study = read_study(tmp_path / "s.yaml")
    layout, results = layout_of(study), invented_results(study)
    assert grid.startswith(layout["kind"])
    assert layout.get("key") == key

    style.use()
    figure = study_figure.draw(results, layout, style.other_policies(policies_of(study).values()))
    figure.savefig(io.BytesIO(), dpi=30)  # raises if a label is read as mathematics
    drawn = [line.get_ydata() for axes in figure.axes for line in axes.lines]
    drawn += [image.get_array().ravel() for axes in figure.axes for image in axes.images]
    assert set(results.regret["mean"]) <= set(np.concatenate(drawn))
    table, plotted = study_figure.shown(results, layout), np.concatenate(drawn).astype(float)
    assert set(table.value) == set(plotted)
    if grid == "sweep of a gap":
        ucb = figure.axes[1].lines[0]
        cells = results.regret.query("problem.str.contains('s=7') and policy == 'ucb'")
        assert (list(ucb.get_xdata()), list(ucb.get_ydata())) == (SEVEN, list(cells["mean"]))


def test_a_means_file_is_headed_with_its_size(tmp_path):
    (tmp_path / "arms.csv").write_text("mean\n1\n0.5\n0\n")
    (tmp_path / "s.yaml").write_text("problems: {means_file: arms.csv}\npolicies: ucb\nhorizon: 9")
    study = read_study(tmp_path / "s.yaml")
    figure = study_figure.draw(invented_results(study), layout_of(study), {})
    assert "$d$ = 3, $s$ = 2" in figure.get_suptitle()


def test_a_files_name_is_never_read_as_settings(tmp_path):
    name = "a, count=2, sigma=9, d=1.csv"
    (tmp_path / name).write_text("mean\n1\n0.5\n0\n")
    (tmp_path / "s.yaml").write_text(
        f"problems: {{means_file: '{name}'}}\npolicies: ucb\nhorizon: 9"
    )
    study = read_study(tmp_path / "s.yaml")
    figure = study_figure.draw(invented_results(study), layout_of(study), {})
    assert figure.get_suptitle() == (
        rf"means={name}, $d$ = 3, $s$ = 2, $\sigma$ = 0.5; mean of 2 runs with 95% bands"
    )


def test_the_last_bit_of_a_logarithm_moves_no_point():
    style.use()
    axes = Figure().add_subplot(xscale="log", xlim=(1, 100))
    left, right, apart = axes.transData.transform([[10, 0], [10 + 1e-14, 0], [10.001, 0]])[:, 0]
    assert left == right < apart
