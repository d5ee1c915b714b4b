"""Arguments that several commands share."""

import argparse


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, got {text!r}")
    return int(text)


def add_search_arguments(parser: argparse.ArgumentParser, beam: int = 5) -> None:
    parser.add_argument("--beam", type=positive_int, default=beam, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--lenpen", type=float, default=1.0, metavar="A", help="length penalty, as in fairseq"
    )
    add_device_argument(parser)


def add_device_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cpu", dest="device", action="store_const", const="cpu", help="even if there is a GPU"
    )
