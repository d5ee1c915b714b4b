"""Line charts as small SVG files."""

import io
import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fairseq_control.evaluation.bootstrap import Json

# Okabe and Ito's palette, which colour-blind readers can tell apart, and three more.
COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222"),
    *("#7b3294", "#8c6d31", "#a6a600"),
]
GREY = "#8a8f98"
COLUMNS = 3
STYLE: dict = {
    "svg.fonttype": "none",  # text stays text, which keeps the files small
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "figure.constrained_layout.hspace": 0.08,
    "figure.constrained_layout.wspace": 0.05,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "grid.color": "#e9ebee",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


@dataclass(frozen=True)
class Curve:
    label: str
    points: dict[float, Json]  # a mean and a deviation for each x
    colour: str = GREY
    style: str = "o-"


@dataclass(frozen=True)
class Panel:
    title: str
    x: str  # the labels of the axes
    y: str
    curves: Sequence[Curve]
    guides: Sequence[Curve] = field(default_factory=list)  # drawn only if the panel has a curve


Charts = dict[str, list[Panel]]  # by the name of the chart's file


def chart(name: str, panels: Sequence[Panel]) -> str | None:
    """Draw the panels that have a curve side by side, over one legend. Without any, return None."""
    panels = [panel for panel in panels if any(curve.points for curve in panel.curves)]
    if not panels:
        return None
    columns = 2 if len(panels) == 4 else min(len(panels), COLUMNS)
    rows = math.ceil(len(panels) / columns)
    # Plots share a page, so each needs its own ids.
    with matplotlib.rc_context({**STYLE, "svg.hashsalt": name}), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser supplies the font
        figure = Figure(figsize=(min(5 * columns, 10), 3 * rows + 0.5), layout="constrained")
        legend: dict[str, Line2D] = {}
        for index, panel in enumerate(panels, start=1):
            axes = figure.add_subplot(rows, columns, index, title=panel.title, xlabel=panel.x, ylabel=panel.y)
            legend |= {x.label: _draw(axes, x) for x in [*panel.curves, *panel.guides] if x.points}
        figure.legend(
            list(legend.values()),
            list(legend),
            loc="outside lower center",
            ncols=3 * min(columns, 2),
            frameon=False,
        )
        file = io.StringIO()
        figure.savefig(file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = file.getvalue()
    return re.sub(r"\s*\n\s*", " ", svg[svg.index("<svg") :]).strip() + "\n"


def _draw(axes: Axes, curve: Curve) -> Line2D:
    xs = sorted(curve.points)
    mean, sd = (np.array([curve.points[x].get(key) for x in xs], float) for key in ("mean", "sd"))
    if np.isfinite(sd).any():
        axes.fill_between(xs, mean - sd, mean + sd, color=curve.colour, alpha=0.15, linewidth=0)
    width = 1.6 if curve.style in ("o-", "-") else 1.1
    return axes.plot(xs, mean, curve.style, color=curve.colour, linewidth=width, markersize=3)[0]
