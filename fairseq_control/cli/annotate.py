"""Print an attribute's value for each line of a translation.

These are the values that `prepare` stores. A line that has none gives an empty line.
"""

import argparse
from pathlib import Path

from data_prep.common.attribute import BUILT_IN
from fairseq_control.cli.arguments import add_annotator_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("attribute", type=str.lower, metavar="NAME", help=f"{', '.join(BUILT_IN)}, or one of your own")
    add("file", type=Path, metavar="FILE", help="the translations; - for standard input")
    add("--lang", help="FILE's language, for politeness: a code such as de or de-AT")
    add("--politeness-rules", default="default", metavar="NAME", help="Japanese also has: paper")
    add("--source", type=Path, metavar="FILE", help="the source text; optional for politeness")
    add(
        "--data",
        type=Path,
        metavar="FOLDER",
        help="a data or model folder: length needs its subwords, monotonicity its alignment table, "
        "and politeness takes its annotator",
    )
    add_annotator_argument(parser, "for NAME")


def run(args: argparse.Namespace) -> None:
    from data_prep.annotate.file import annotate_file
    from data_prep.annotate.functions import load_functions

    file = None if args.file == Path("-") else args.file
    for value in annotate_file(
        args.attribute,
        file,
        args.source,
        args.lang,
        args.politeness_rules,
        args.data,
        load_functions(args.annotators),
    ):
        print(value)
