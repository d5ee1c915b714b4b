"""Print the style that a model infers for each pair of a corpus, or unknown."""

import argparse
from pathlib import Path

from fairseq_control.cli.arguments import add_device_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="an exported model that has learned styles")
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a text file, plain or .gz")
    parser.add_argument("target", type=Path, metavar="TARGET", help="its translation, whose style is wanted")
    rule = parser.add_mutually_exclusive_group().add_argument
    rule("--sign-guards", action="store_true", help="the stricter rule of the authors' code")
    rule("--style-markers", metavar="PREFIX", help="label by the subwords in which these rewrites differ")
    add_device_argument(parser)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.training.styles.labelling import infer_styles

    for label in infer_styles(
        args.model, args.source, args.target, args.sign_guards, args.style_markers, args.device
    ):
        print(label)
