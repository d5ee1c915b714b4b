"""Average the weights of several checkpoints of one training run."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoints", type=Path, nargs="+", metavar="CKPT", help="with dials, or stock")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="CKPT", help="a file that does not exist yet"
    )


def run(args: argparse.Namespace) -> None:
    from fairseq_control.store.average import average

    average(args.checkpoints, args.out)
