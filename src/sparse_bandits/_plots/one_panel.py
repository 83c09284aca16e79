"""This module draws what `plot` shows: one panel, on the caller's axes and in their style."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._plots import curves, legends, style
from sparse_bandits._plots.layout import TIME, colours_of, distinct_names, require_place
from sparse_bandits._plots.study_figure import at_horizon, with_bands
from sparse_bandits._studies.estimates import estimate
from sparse_bandits._studies.figure_spec import FigureSpec
from sparse_bandits._studies.labels import Point, without
from sparse_bandits._studies.results import Results

ROOMY = 0.6  # the share of the axes' height up to which a legend lies within them


def of_runs(results: Mapping[str, Runs], axes: Axes | None, spec: FigureSpec) -> Axes:
    """Plot runs from `simulate`. They do not name their policy, so the label decides the look."""
    regret = pd.concat(
        pd.DataFrame(
            {"policy": label, "t": runs.times}
            | estimate(runs.regret)
            | curves.band_ends(runs.regret, spec.bands)
        )
        for label, runs in results.items()
    )
    names = {line["label"]: name for name, line in style.NAMED_POLICIES.items()}
    policies = {
        label: label if names.get(label) in results else names.get(label, label)
        for label in results
    }
    return _draw(regret, policies, axes, spec)


def of_study(
    results: Results, study: str, problems: list[str], axes: Axes | None, spec: FigureSpec
) -> Axes:
    regret = results.regret[(results.regret.study == study) & results.regret.problem.isin(problems)]
    if spec.x not in (None, TIME):
        regret = at_horizon(regret)
        points = {label: results._stored(study, label).point for label in problems}
        regret = regret.assign(x=regret.problem.map(_values(points, str(spec.x))))
    stored = results._stored(study, problems[0]).policies
    policies = distinct_names((label, policy.description) for label, policy in stored.items())
    return _draw(with_bands(results, regret, spec.bands), policies, axes, spec)


def _draw(regret: pd.DataFrame, names: dict[str, str], axes: Axes | None, spec: FigureSpec) -> Axes:
    """Draw on `axes`, or in a new figure. `names` maps each label to its policy."""
    others, is_new = style.other_policies(names.values()), axes is None
    lines = style.labelled_lines(names, others, colours_of(names, spec.colours))
    if "x" in regret:
        require_place(str(spec.x), regret.x.min(), spec.xscale)
    if axes is None:
        from matplotlib import pyplot  # only for a new figure: it chooses a backend

        _, axes = pyplot.subplots(figsize=spec.size, layout="constrained")

    if "x" in regret:
        curves.against_x(axes, regret, lines, (regret.x.min(), regret.x.max()))
        curves.x_axis(axes, str(spec.x), regret.x, spec.xscale)
        curves.y_axis(axes, regret["mean"], spec.yscale)
    else:
        curves.over_time(axes, regret, lines)
        axes.set(xscale=spec.xscale or "log", xlabel="$T$")
        curves.y_axis(axes, regret["mean"], spec.yscale or "linear")
    axes.set_ylabel(style.REGRET, usetex=False, parse_math=True)

    if is_new:
        axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    legend = legends.within(axes, lines.values())
    if is_new and legend.get_window_extent().height > ROOMY * axes.bbox.height:
        legend.remove()
        legends.below(axes.figure, lines.values(), style.LEGEND_COLUMNS)
    return axes


def _values(points: dict[str, Point], key: str) -> dict[str, float]:
    """Return each problem's value of the key, which must be all in which they differ."""
    first = next(iter(points))
    for label, point in points.items():
        if not isinstance(point.get(key), int | float):
            raise ValueError(
                f"x must be t or a number in each problem's settings: {label!r} has no {key}"
            )
        if without(point, key) != without(points[first], key):
            raise ValueError(
                f"give as problem a list of those that differ in {key} alone, "
                f"which {first!r} and {label!r} do not"
            )
    return {label: float(point[key]) for label, point in points.items()}
