"""Pieces that figures share: panels, bands, legends, and titles that say a shared setting once."""

import re
from collections.abc import Sequence
from math import ceil, floor, isnan, log10
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator

from sparse_bandits._plots import style
from sparse_bandits._studies.figure_spec import Bands

COLUMNS = 3
MOST_PANELS = 12
UPPER_BOUND: dict[str, Any] = {"color": style.GREY, "linestyle": "-."}
AS_PRINTED: dict[str, Any] = {"color": style.PURPLE, "linestyle": (0, (5, 2))}
MARKERS = {"ucb": "s", "sparse-ucb": "o"}

LINE_WIDTH = 24
SYMBOLS = {
    "d": "d",
    "s": "s",
    "best": r"\mu_1",
    "gap": r"\Delta_s",
    "sigma": r"\sigma",
    "threshold": r"\tau",
}


def figure_for(panels: int, row_height: float, extra: float) -> Figure:
    return Figure(figsize=(style.WIDTH, extra + row_height * ceil(panels / COLUMNS)))


def panel_axes(figure: FigureBase, titles: Sequence[str]) -> list[Axes]:
    rows, columns = ceil(len(titles) / COLUMNS), min(COLUMNS, len(titles))
    return [figure.add_subplot(rows, columns, k + 1, title=name) for k, name in enumerate(titles)]


def band(axes: Axes, x: Any, rows: pd.DataFrame, policy: str, **line: Any) -> None:
    style.band(axes, x, rows, **style.NAMED_POLICIES[policy] | line)


def points(axes: Axes, x: Any, rows: pd.DataFrame, policy: str) -> None:
    band(axes, x, rows, policy, marker=MARKERS.get(policy, ""), markersize=3)


def log_time(axes: Axes, first: float, last: float) -> None:
    axes.set(xscale="log", xlim=(first, last), xlabel="$T$")
    low, high = ceil(log10(first)), floor(log10(last))
    axes.set_xticks([10**k for k in range(high, low - 1, -max(1, ceil((high - low) / 3)))])
    axes.xaxis.set_minor_locator(NullLocator())


def power_of_ten(value: float, digits: int = 2) -> str:
    """For mathtext."""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    factor = "" if float(mantissa) == 1 else rf"{mantissa}{{\times}}"
    return f"{factor}10^{{{int(exponent)}}}"


def exponents_text(rows: pd.DataFrame) -> str:
    """For a panel's title: the fitted exponents of the paper's two policies."""
    pairs = zip(rows.policy, rows["mean"], strict=True)
    names = {policy: line["label"] for policy, line in style.PAPER_POLICIES.items()}
    texts = [
        f"{names[p]} {round(mean, 2) + 0:.2f}"
        for p, mean in pairs
        if p in names and not isnan(mean)
    ]
    return ", ".join(texts).replace("-", "−")


def stack_phases(axes: Axes, regret_by_phase: pd.DataFrame) -> None:
    layers = regret_by_phase.pivot_table("mean", "t", "phase")[list(style.PHASE_COLOURS)]
    axes.stackplot(
        layers.index, layers.T, colors=list(style.PHASE_COLOURS.values()), ec="black", lw=0.4
    )
    axes.set(xscale="log", xlabel="$T$")


def phase_legend(figure: FigureBase) -> None:
    patches = [
        Patch(fc=c, ec="black", lw=0.4, label=name) for name, c in style.PHASE_COLOURS.items()
    ]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches))


def split_titles(labels: Sequence[str]) -> tuple[str, list[str]]:
    """The part common to these problem labels, and the rest of each, in the paper's symbols."""
    parts = [label.split(", ") for label in labels]
    common = [part for part in parts[0] if all(part in other for other in parts)]
    rests = [[part for part in own if part not in common] for own in parts]
    return _title(common), [_title(rest) for rest in rests]


def with_noise(problems: pd.DataFrame) -> list[str]:
    """A label leaves out the default noise, but a reader needs it: the paper does not state it."""
    labels, noise = problems.problem, ", sigma=" + problems.sigma.map("{:g}".format)
    return labels.where(
        labels.str.contains(", sigmas?=|, family=|^counts="), labels + noise
    ).tolist()


def with_size(problems: pd.DataFrame) -> pd.DataFrame:
    """A file's name says nothing of d and s."""
    labels, s = problems.problem, problems.s.map(", s={:.0f}".format).where(problems.s.notna(), "")
    from_file = labels.str.match(r"means=[^(]|counts=")
    return problems.assign(
        problem=labels.mask(from_file, labels + ", d=" + problems.d.map(str) + s)
    )


def name_lines(label: str, d: int, width: int) -> list[str]:
    """A problem's name in short lines: its file and size, or its settings."""
    if file := re.fullmatch(r"(?:means|counts)=([^(].*?)(?:\.csv)?(?:, threshold=[^, ]*)?", label):
        texts = [file[1].replace("_", " "), f"d={d}"]
    else:
        texts = label.split(", ")
    return [
        _symbolic(text) or style.literal(fill(shortened(text, 3 * width), width)) for text in texts
    ]


def shortened(label: str, width: int) -> str:
    """Labels differ most at their ends."""
    return label if len(label) <= width else f"{label[: width // 2]}…{label[-(width // 2) :]}"


def short_label(label: str, width: int) -> str:
    return style.label(label, lambda text: shortened(text, width))


def runs_text(regret: pd.DataFrame, bands: Bands) -> str:
    """What the rows of this regret table are means of. A pool's units are its problems."""
    pooled = regret.problem.str.contains(r", count=\d")
    if pooled.any():
        units = "drawn problems" if pooled.all() else "runs or drawn problems"
        return f"mean over {units}{_with(bands)}"
    runs = regret.runs.max()
    return f"mean of {runs} runs{_with(bands)}" if runs > 1 else "one run"


def _with(bands: Bands) -> str:
    if isinstance(bands, tuple):
        return f" with {100 * bands[0]:g}% to {100 * bands[1]:g}% quantiles"
    return " with 95% bands" * (bands == "interval")


def _title(parts: list[str]) -> str:
    """Two settings to a line, so that a title is no wider than its panel."""
    symbolic = [text for text in map(_symbolic, parts) if text]
    lines = [
        style.literal(fill(part, LINE_WIDTH, max_lines=3)) for part in parts if not _symbolic(part)
    ]
    lines += [", ".join(symbolic[i : i + 2]) for i in range(0, len(symbolic), 2)]
    return ",\n".join(lines)


def _symbolic(part: str) -> str | None:
    setting = re.fullmatch(r"(\w+)=([-+.\de]+)", part)
    if setting and setting[1] in SYMBOLS:
        return f"${SYMBOLS[setting[1]]}$ = {setting[2]}"
    return None
