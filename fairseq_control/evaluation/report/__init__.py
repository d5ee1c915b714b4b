"""The report's page and plots, made from the content of results.json alone."""

from pathlib import Path

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.report.page import render
from fairseq_control.evaluation.report.plots import draw_all


def write_report(results: Json, folder: Path) -> None:
    plots = draw_all(results)
    (folder / "plots").mkdir()
    for name, svg in plots.items():
        (folder / "plots" / f"{name}.svg").write_text(svg, "utf-8")
    (folder / "index.html").write_text(render(results, plots), "utf-8")
