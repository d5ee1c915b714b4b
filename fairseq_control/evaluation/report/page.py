"""The report as one page that needs no other file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.report.plots import colours


def render(results: Json, plots: dict[str, str]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(results, plots=plots, colours=colours(results))
