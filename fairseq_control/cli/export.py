"""Write a checkpoint as one self-contained model folder."""

import argparse
from pathlib import Path

from fairseq_control.cli.prepare import add_subword_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CKPT")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL", help="a new folder")
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DATA",
        help="the training data, if it has moved: for its alignment table, or its dictionaries",
    )
    stock = parser.add_argument_group("stock checkpoints", "Needed only if their files do not show it.")
    stock.add_argument("-s", "--source-lang", metavar="SOURCE")
    stock.add_argument("-t", "--target-lang", metavar="TARGET")
    add_subword_arguments(stock)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.store.export import StockSettings, export

    stock = StockSettings(args.source_lang, args.target_lang, args.subword_model, args.tokens)
    export(args.checkpoint, args.out, args.data, stock)
