"""Draw the graph that `snakemake --rulegraph` prints, without Graphviz."""

import re
from graphlib import TopologicalSorter
from math import inf

from matplotlib.figure import Figure

from sparse_bandits._plots import style

# The questions' rules share one box, so that they do not crowd the picture.
QUESTION_RULE = re.compile(r"(measure)_\w+")
BOX = {"boxstyle": "round,pad=0.45", "fc": style.PHASE_COLOURS["ucb"], "ec": style.BLUE, "lw": 0.8}
ARROW = {"arrowstyle": "-|>", "color": style.GREY, "lw": 0.9, "shrinkA": 0, "shrinkB": 0}
LANE_WIDTH = 10  # characters


def dependencies(dot: str) -> dict[str, set[str]]:
    """Return each rule's dependencies, without those that follow from others."""
    labels = re.findall(r'(\d+)\[label = "(\w+)"', dot)
    names = {number: QUESTION_RULE.sub(r"\1_*", label) for number, label in labels}
    needs: dict[str, set[str]] = {name: set() for name in sorted(names.values())}
    for before, after in re.findall(r"(\d+) -> (\d+)", dot):
        needs[names[after]].add(names[before])
    ancestors: dict[str, set[str]] = {}
    for rule in TopologicalSorter(needs).static_order():
        indirect = set().union(*(ancestors[other] for other in needs[rule]))
        ancestors[rule], needs[rule] = needs[rule] | indirect, needs[rule] - indirect
    return needs


def places(needs: dict[str, set[str]]) -> dict[str, tuple[int, int]]:
    """Return each rule's lane and row. A rule holds its lane until its last dependent."""
    later = {rule: [other for other in needs if rule in needs[other]] for rule in needs}
    row: dict[str, int] = {}
    for rule in TopologicalSorter(needs).static_order():
        row[rule] = max((row[other] + 1 for other in needs[rule]), default=0)
    row |= {rule: min(row[other] for other in later[rule]) - 1 for rule in needs if not needs[rule]}
    until = {rule: max((row[other] for other in later[rule]), default=inf) for rule in needs}

    lane: dict[str, int] = {}
    for rule in sorted(needs, key=lambda rule: (row[rule], until[rule], rule)):
        taken = {lane[other] for other in lane if until[other] > row[rule]}
        free = [k for k in range(-len(needs), len(needs)) if k not in taken]
        # Break ties by value, because the order of a set differs from run to run.
        above = min((lane[other] for other in needs[rule]), key=lambda k: (abs(k), -k), default=0)
        lane[rule] = min(free, key=lambda k: (abs(k - above), k))
    return {rule: (lane[rule], row[rule]) for rule in needs}


def draw(needs: dict[str, set[str]]) -> Figure:
    place = places(needs)
    lanes, rows = zip(*place.values(), strict=True)
    figure = Figure(figsize=(style.WIDTH, 0.6 * (max(rows) + 1)))
    axes = figure.add_subplot(
        xlim=(min(lanes) - 0.5, max(lanes) + 0.5), ylim=(max(rows) + 0.4, -0.4)
    )
    axes.set_axis_off()
    for rule, (x, y) in place.items():
        name = "_\n".join(rule.rsplit("_", 1)) if len(rule) > LANE_WIDTH else rule
        axes.text(x, y, name, ha="center", va="center", size=7, bbox=BOX)
        for from_x, from_y in sorted(place[other] for other in needs[rule]):
            axes.plot([from_x, from_x], [from_y, y - 0.72], color=style.GREY, lw=ARROW["lw"])
            end = x + 0.1 * (from_x - x), y - 0.27
            axes.annotate("", end, (from_x, y - 0.72), arrowprops=ARROW)
    return figure
