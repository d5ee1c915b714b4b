"""Writes the report as one page that needs no other file, and each of its charts as an SVG file."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.report.charts import Charts, chart
from fairseq_control.evaluation.report.curves import colours


class Part(NamedTuple):
    """What one section shows on the page."""

    name: str
    title: str
    template: str  # Jinja source, which page.html includes
    charts: Charts


def write_report(results: Json, parts: Sequence[Part], folder: Path) -> None:
    plots = {name: svg for x in parts for name, panels in x.charts.items() if (svg := chart(name, panels))}
    (folder / "plots").mkdir()
    for name, svg in plots.items():
        (folder / "plots" / f"{name}.svg").write_text(svg, "utf-8")
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates = {part.name: environment.from_string(part.template) for part in parts}
    page = environment.get_template("page.html").render(
        results, parts=parts, templates=templates, plots=plots, colours=colours(results)
    )
    (folder / "index.html").write_text(page, "utf-8")
