"""What `plot` draws: one panel of a study's figure, on the caller's axes and in their style."""

import re
from collections.abc import Mapping
from contextlib import suppress

import pandas as pd
from matplotlib.axes import Axes

from sparse_bandits._engine.outcomes import Runs
from sparse_bandits._engine.policy import parameters_on, policy
from sparse_bandits._plots import curves, legends, style
from sparse_bandits._plots.layout import TIME, colours_of, require_place
from sparse_bandits._plots.study_figure import at_horizon, with_bands
from sparse_bandits._studies.axes import UNSAID
from sparse_bandits._studies.estimates import estimate
from sparse_bandits._studies.figure_spec import FigureSpec
from sparse_bandits._studies.results import Results
from sparse_bandits._studies.shards import read_shard

ROOMY = 0.6  # the share of the axes' height up to which a legend lies within them


def of_runs(results: Mapping[str, Runs], axes: Axes | None, spec: FigureSpec) -> Axes:
    """Runs do not say which policy made them, so the label stands for it."""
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
        regret = regret.assign(x=regret.problem.map(_values(problems, str(spec.x))))
    policies = _policies(results, study, problems[0])
    return _draw(with_bands(results, regret, spec.bands), policies, axes, spec)


def _draw(
    regret: pd.DataFrame, policies: dict[str, str], given: Axes | None, spec: FigureSpec
) -> Axes:
    others = style.other_policies(policies.values())
    lines = style.labelled_lines(policies, others, colours_of(policies, spec.colours))
    if "x" in regret:
        require_place(str(spec.x), regret.x.min(), spec.xscale)
    if given is None:
        from matplotlib import pyplot  # only for a new figure: it chooses a backend

        _, axes = pyplot.subplots(figsize=spec.size, layout="constrained")
    else:
        axes = given

    if "x" in regret:
        curves.against_x(axes, regret, lines, (regret.x.min(), regret.x.max()))
        curves.x_axis(axes, str(spec.x), regret.x, spec.xscale)
        curves.y_axis(axes, regret["mean"], spec.yscale)
    else:
        curves.over_time(axes, regret, lines)
        axes.set(xscale=spec.xscale or "log", xlabel="$T$")
        curves.y_axis(axes, regret["mean"], spec.yscale or "linear")
    axes.set_ylabel(style.REGRET, usetex=False, parse_math=True)

    if given is None:
        axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    legend = legends.within(axes, lines.values())
    if given is None and legend.get_window_extent().height > ROOMY * axes.bbox.height:
        legend.remove()
        legends.below(axes.figure, lines.values(), style.LEGEND_COLUMNS)
    return axes


def _values(problems: list[str], key: str) -> dict[str, float]:
    """Each problem's value of the key, which is all in which they may differ."""
    setting = re.compile(rf"(?:^|, ){re.escape(key)}=(-?\d[-+.\de]*)(?=, |$)")
    found = {label: setting.search(label) for label in problems}
    values = {label: its[1] if its else UNSAID.get(key) for label, its in found.items()}
    if not any(found.values()) or None in values.values():
        lacking = next(label for label, its in found.items() if not its)
        raise ValueError(
            f"x must be t or a number in each problem's label: {lacking!r} has no {key}"
        )
    rests = {setting.sub("", label): label for label in problems}
    if len(rests) > 1:
        first, second, *_ = rests.values()
        raise ValueError(
            f"give as problem a list of those that differ in {key} alone, "
            f"which {first!r} and {second!r} do not"
        )
    return {label: float(str(value)) for label, value in values.items()}


def _policies(results: Results, study: str, problem: str) -> dict[str, str]:
    """For each label, the name of its policy if that has a look of its own; else a number.

    Stored code is never run, so a policy is known by how its shard describes it.
    """
    stored, policies = results._stored(study, problem), dict[str, str]()
    for number, (label, shards) in enumerate(stored.shards.items()):
        policies[label] = str(number)
        with suppress(ValueError):  # the tables are enough to draw from
            cell = read_shard(results._folder / "shards", shards[0]).cell
            name = cell["policy"]
            shipped = cell.keys().isdisjoint(("source", "inner", "interpreted"))
            if shipped and name in style.NAMED_POLICIES and name not in policies.values():
                defaults = parameters_on(policy(name), stored.member(0).problem())
                policies[label] = (
                    name if cell["parameters"].items() <= defaults.items() else str(number)
                )
    return policies
