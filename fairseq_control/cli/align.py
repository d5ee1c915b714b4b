"""Align the words of two parallel files and print i-j links, one line for each pair."""

import argparse
import sys
from itertools import chain
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import chunked, read_pairs


def add_aligner_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--aligner",
        choices=("auto", "builtin", "fast_align"),
        default="auto",
        help="auto (the default) runs the fast_align binary if there is one, else the built-in aligner",
    )
    parser.add_argument(
        "--fast-align", type=Path, metavar="PATH", help="the fast_align binary, if it is not on PATH"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="source text, plain or .gz")
    parser.add_argument("target", type=Path, metavar="TARGET", help="its translation, line by line")
    parser.add_argument(
        "-s", "--source-lang", default="", help="needed only for a language without spaces, such as ja or zh"
    )
    parser.add_argument("-t", "--target-lang", default="", help="likewise")
    add_aligner_arguments(parser)
    parser.add_argument("--save-table", type=Path, metavar="FILE", help="keep the trained table")
    parser.add_argument(
        "--table",
        type=Path,
        metavar="FILE",
        help="use a saved table, or that of a data or model folder, instead of training",
    )


def run(args: argparse.Namespace) -> None:
    if args.table and (args.save_table or args.fast_align or args.aligner != "auto"):
        raise InputError("--table trains nothing; leave out --aligner, --fast-align and --save-table")
    if args.save_table and (args.save_table.is_dir() or not args.save_table.parent.is_dir()):
        raise InputError(f"--save-table {args.save_table} must name a file in a folder that exists")

    from data_prep.alignment import Aligner, train_aligner
    from data_prep.annotate.annotator import word_pairs

    chunks = chunked(read_pairs(args.source, args.target), 10_000)
    pairs = chain.from_iterable(word_pairs(args.source_lang, args.target_lang, chunk) for chunk in chunks)
    if args.table:
        links = Aligner.load(args.table).align(pairs)
    else:
        aligner, links = train_aligner(pairs, args.aligner, args.fast_align)
        if args.save_table:
            aligner.save(args.save_table)
    for lines in chunked(links.lines(), 10_000):
        sys.stdout.write("\n".join(lines) + "\n")
