"""Measure the quality and the dials of models, side by side.

Writes REPORT/index.html and results.json, and the folders plots, tables (CSV and LaTeX) and translations.
PREFIX means PREFIX.SOURCE and PREFIX.TARGET, plain or .gz, with one sentence a line.
"""

import argparse
import sys
from pathlib import Path

from fairseq_control.cli.arguments import add_annotator_argument, add_search_arguments, positive_int
from fairseq_control.evaluation import sections
from fairseq_control.evaluation.discovery import module_names
from fairseq_control.evaluation.settings import DEFAULT_LENGTHS, EvaluateSettings, parse_lengths, parse_styles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "models",
        nargs="+",
        metavar="MODEL",
        help="a folder with a model, or NAME=FOLDER; models of one name are the seeds of one system, "
        "and the first system is the baseline",
    )
    add("--test", metavar="PREFIX", help="for every section but transfer")
    add("--dev", metavar="PREFIX", help="where L-Fin and the politeness strengths are tuned")
    add(
        "--out-of-domain",
        nargs="+",
        action="extend",
        default=[],
        metavar="PREFIX",
        help="more test sets, for the main sections",
    )
    add("--style-test", metavar="PREFIX", help="text to rewrite: PREFIX.STYLE, and any PREFIX.STYLE.ref0, …")
    add("--styles", type=parse_styles, metavar="A,B", help="needed only if no model has a style dial")
    add(
        "--compare",
        dest="comparisons",
        nargs=2,
        action="append",
        default=[],
        metavar=("FIRST", "SECOND"),
        help="test the difference between two systems, each as NAME or NAME:MODE; a mode is neutral, oracle, "
        "l-fin, a style, or a request as for --attr-weights; may be repeated",
    )
    add(
        "--lengths",
        type=parse_lengths,
        metavar="FROM:TO:STEP",
        help="the multiples of the reference's length to ask for, as a range or a list "
        f"(default: {','.join(f'{x:g}' for x in DEFAULT_LENGTHS)})",
    )
    add_annotator_argument(parser, "to measure that attribute")
    add("--out", required=True, type=Path, metavar="REPORT", help="a folder that does not exist yet")
    add("--max-sentences", type=positive_int, metavar="N", help="use an even sample of each set")
    add(
        "--only",
        dest="sections",
        type=_sections,
        metavar="SECTION,…",
        help=f"from {', '.join(module_names(sections))} (default: those that some model has a dial for)",
    )
    add_search_arguments(parser, beam=EvaluateSettings.beam)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.evaluation.evaluate import evaluate

    settings = EvaluateSettings(**{name: getattr(args, name) for name in EvaluateSettings.__annotations__})
    evaluate(settings, args.out)
    print(f"wrote {args.out / 'index.html'}", file=sys.stderr)


def _sections(text: str) -> list[str]:
    names, choices = text.replace(",", " ").lower().split(), module_names(sections)
    if not names or not set(names) <= set(choices):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(choices)}; got {text!r}")
    return names
