"""Writes the report as one self-contained page, its charts as SVG, and its tables as CSV and LaTeX."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairseq_control.evaluation.bootstrap import DIGITS, Json
from fairseq_control.evaluation.experiment.names import FileNames
from fairseq_control.evaluation.report.charts import Charts, chart
from fairseq_control.evaluation.report.csv_table import write_csv
from fairseq_control.evaluation.report.curves import colours
from fairseq_control.evaluation.report.latex_table import latex_table
from fairseq_control.evaluation.report.tables import read_tables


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
    environment.globals["digits_to_show"] = digits_to_show
    templates = {part.name: environment.from_string(part.template) for part in parts}
    page = environment.get_template("page.html").render(
        results, parts=parts, templates=templates, plots=plots, colours=colours(results)
    )
    (folder / "index.html").write_text(page, "utf-8")
    write_tables(page, folder / "tables")


def write_tables(page: str, folder: Path) -> None:
    folder.mkdir()
    names = FileNames()
    for index, table in enumerate(read_tables(page)):
        name = names.of(table.name, index)
        write_csv(table, folder / f"{name}.csv")
        (folder / f"{name}.tex").write_text(latex_table(table), "utf-8")


def digits_to_show(interval: Sequence[float], digits: int) -> int:
    """The digits after the point, raised where rounding would make an interval seem to reach zero."""
    low, high = interval
    nearest = max(low, -high)  # the distance from zero, if this is positive
    return next((n for n in range(digits, DIGITS) if nearest <= 0 or round(nearest, n)), DIGITS)
