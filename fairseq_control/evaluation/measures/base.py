"""Arguments that several measures take."""

from argparse import ArgumentParser
from pathlib import Path

from fairseq_control.evaluation.settings import DEFAULT_STYLES, parse_styles


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the translations")


def add_file(parser: ArgumentParser, flag: str, meaning: str, required: bool = True) -> None:
    parser.add_argument(flag, type=Path, metavar="FILE", required=required, help=meaning)


def add_source(parser: ArgumentParser, required: bool = True) -> None:
    add_file(parser, "--source", "the source text", required)


def add_reference(parser: ArgumentParser, required: bool = True) -> None:
    add_file(parser, "--reference", "the reference translations", required)


def add_data(parser: ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, metavar="FOLDER", required=True, help="a data or model folder")


def add_lang(parser: ArgumentParser, default: str | None = None) -> None:
    """Add --lang, which is required unless it has a default."""
    meaning = "the output's language" + (f" (default: {default})" if default else "")
    parser.add_argument("--lang", default=default, required=not default, help=meaning)


def add_styles(parser: ArgumentParser) -> None:
    meaning = f"default: {','.join(DEFAULT_STYLES)}"
    parser.add_argument("--styles", type=parse_styles, default=DEFAULT_STYLES, metavar="A,B", help=meaning)
