"""Fold one request to an additive model into a stock fairseq checkpoint.

Writes PLAIN.pt, and its dictionaries and subword model in PLAIN.data.
"""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a folder made by export")
    add(
        "--attr-weights",
        default="",
        metavar="REQUEST",
        help="for example politeness=polite (default: neutral)",
    )
    add("--allow-out-of-range", action="store_true", help="accept values far outside the training range")
    add("--out", required=True, type=Path, metavar="PLAIN.pt", help="a file that does not exist yet")


def run(args: argparse.Namespace) -> None:
    from fairseq_control.store.bake import bake

    data = bake(args.model, args.attr_weights, args.out, args.allow_out_of_range)
    print(f"wrote {args.out} and {data}", file=sys.stderr)
