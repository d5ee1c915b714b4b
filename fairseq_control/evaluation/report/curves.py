"""Turns the figures of results.json into the curves of a chart."""

from collections.abc import Mapping
from itertools import cycle

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.report.charts import COLOURS, Curve


def colours(results: Json) -> dict[str, str]:
    """Each system's colour, which is the same in every table and chart."""
    return dict(zip(results["systems"], cycle(COLOURS)))


def system_curves(
    results: Json, section: Json, part: str, measure: str, is_dashed: bool = False
) -> list[Curve]:
    """For each system, the curve of `section[SYSTEM][part][X][measure]` over X.

    A dashed curve is one to compare with, and its label names the part.
    """
    suffix, style = (f" {part}", "--") if is_dashed else ("", "o-")
    curves = []
    for name, own in section.items():
        points = {float(x): row[measure] for x, row in own[part].items() if row}
        defined = {x: point for x, point in points.items() if point["mean"] is not None}
        curves.append(Curve(name + suffix, defined, colours(results)[name], style))
    return curves


def guide(label: str, values: Mapping[float, float], style: str = ":") -> Curve:
    """A grey line that belongs to no system, such as that of perfect control."""
    return Curve(label, {x: {"mean": y} for x, y in values.items()}, style=style)
