"""Print an attribute's value for each line of a translation.

These are the values that `prepare` stores. A line that has none gives an empty line.
"""

import argparse
from pathlib import Path

from data_prep.attribute import BUILT_IN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("attribute", choices=BUILT_IN, type=str.lower)
    add("file", type=Path, metavar="FILE", help="the translations; - for standard input")
    add("--lang", help="FILE's language, for politeness")
    add("--politeness-rules", default="default", metavar="NAME", help="Japanese also has: paper")
    add("--source", type=Path, metavar="FILE", help="the source text; optional for politeness")
    add(
        "--data",
        type=Path,
        metavar="FOLDER",
        help="a data or model folder: length needs its subwords, monotonicity its alignment table",
    )


def run(args: argparse.Namespace) -> None:
    from data_prep.annotation import annotate_file

    file = None if args.file == Path("-") else args.file
    for value in annotate_file(
        args.attribute, file, args.source, args.lang, args.politeness_rules, args.data
    ):
        print(value)
