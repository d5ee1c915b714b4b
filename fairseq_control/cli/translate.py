"""Translate text: one output line for each input line."""

import argparse
from pathlib import Path

from fairseq_control.cli.arguments import add_search_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a folder made by export")
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="default: standard input")
    request = parser.add_mutually_exclusive_group()
    request.add_argument(
        "--attr-weights", default="", metavar="REQUEST", help="for example length=0.9,politeness=polite"
    )
    request.add_argument("--attr-file", type=Path, metavar="FILE", help="a request for each input line")
    parser.add_argument(
        "--references", type=Path, metavar="FILE", help="what oracle requests are measured on"
    )
    parser.add_argument(
        "--allow-out-of-range", action="store_true", help="accept values far outside the training range"
    )
    add_search_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.decoding.beam import SearchOptions
    from fairseq_control.decoding.stream import translate_lines
    from fairseq_control.translator import Translator

    options = SearchOptions(args.beam, args.lenpen)
    translator = Translator.load(args.model, device=args.device, allow_out_of_range=args.allow_out_of_range)
    file = None if args.file == Path("-") else args.file
    for lines in translate_lines(
        translator, file, args.attr_file or args.attr_weights, args.references, options
    ):
        print(*lines, sep="\n", flush=True)
