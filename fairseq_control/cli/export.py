"""Write a checkpoint as one self-contained model folder."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CKPT")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL", help="a new folder")
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DATA",
        help="the training data, if it has moved: the model takes its alignment table from there",
    )


def run(args: argparse.Namespace) -> None:
    from fairseq_control.store.export import export

    export(args.checkpoint, args.out, args.data)
