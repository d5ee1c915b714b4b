"""Arguments that several commands share."""

import argparse


def whole_number(text: str, least: int = 0) -> int:
    if not text.isdecimal() or not least <= int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, got {text!r}")
    return int(text)


def positive_int(text: str) -> int:
    return whole_number(text, 1)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        metavar="MODEL",
        help="en-de, en-fr, a folder made by export or retrofit, or a Hugging Face model",
    )
    add("-s", "--source-lang", metavar="LANG", help="for a model that does not declare its languages")
    add("-t", "--target-lang", metavar="LANG", help="likewise")
    add("--revision", metavar="REV", help="the branch, tag or commit of a model on the Hugging Face Hub")


def add_search_arguments(parser: argparse.ArgumentParser, beam: int = 5) -> None:
    parser.add_argument(
        "--beam", type=positive_int, default=beam, metavar="N", help="beam size (default: %(default)s)"
    )
    parser.add_argument(
        "--lenpen", type=float, default=1.0, metavar="A", help="length penalty, as in fairseq"
    )
    add_device_argument(parser)


def add_annotator_argument(parser: argparse._ActionsContainer, purpose: str) -> None:
    parser.add_argument(
        "--annotator",
        dest="annotators",
        action="append",
        default=[],
        metavar="NAME=MODULE:FUNCTION",
        help=f"your function from a source and its translation to a label or a number, {purpose}. "
        "politeness=FILE gives one that learn-annotator made",
    )


def add_device_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cpu", dest="device", action="store_const", const="cpu", help="use the CPU even if there is a GPU"
    )
