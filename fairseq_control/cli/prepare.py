"""Turn parallel text, or a stock data-bin, into an annotated fairseq data folder.

PREFIX means PREFIX.SOURCE and PREFIX.TARGET, plain or .gz, with one sentence a line. Text that is split
into subwords already keeps them.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from data_prep.common.attribute import BUILT_IN
from data_prep.common.errors import InputError
from data_prep.prepare.settings import PrepareSettings
from fairseq_control.cli.align import add_aligner_arguments
from fairseq_control.cli.arguments import add_annotator_argument, positive_int


def add_subword_arguments(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--subword-model",
        "--bpe-codes",
        type=Path,
        nargs="+",
        default=(),
        metavar="FILE",
        help="a SentencePiece model, or the codes of subword-nmt or fastBPE; or one file for each side",
    )
    parser.add_argument(
        "--tokens",
        metavar="NAME,…",
        help="moses, with any of escapes, hyphens and lower-case; or spaces (default: inferred)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-s", "--source-lang", default="", metavar="SOURCE")
    add("-t", "--target-lang", default="", metavar="TARGET")
    add("--train", nargs="+", metavar="PREFIX", help="one or more corpora, joined")
    add("--valid", metavar="PREFIX")
    add("--test", metavar="PREFIX")
    add(
        "--binarised",
        "--binarized",
        type=Path,
        metavar="DATA-BIN",
        help="annotate this folder of fairseq-preprocess, in place of --train, --valid and --test",
    )
    add("--out", required=True, type=Path, metavar="DATA", help="a folder that does not exist yet")
    add(
        "--attributes",
        type=lambda text: text.replace(",", " ").lower().split(),
        metavar="NAME,…",
        help=f"from {', '.join(BUILT_IN)} (default: all that the target language has, but characters)",
    )
    add("--pretrained", metavar="MODEL", help="use the subwords of this model, in order to retrofit it")
    add_subword_arguments(parser)
    add("--politeness-rules", default="default", metavar="NAME", help="Japanese also has: paper")
    add("--separate-vocabularies", action="store_true", help="learn subwords for each side on its own")
    add("--subword-type", choices=("bpe", "unigram"), default=PrepareSettings.subword_type)
    numbers: list[tuple[str, Callable[[str], float], str]] = [
        ("vocab_size", positive_int, "subwords to learn, or fewer if the text is small"),
        ("character_coverage", float, "share of the text whose characters get a subword"),
        ("max_length", positive_int, "drop training pairs with more subwords on a side"),
        ("max_ratio", float, "drop training pairs with one side over N times as long as the other"),
    ]
    for name, kind, meaning in numbers:
        default = getattr(PrepareSettings, name)
        flag = "--" + name.replace("_", "-")
        add(flag, type=kind, default=default, metavar="N", help=f"{meaning} (default: {default})")
    add("--workers", type=positive_int, metavar="N", help="default: all cores")
    add_aligner_arguments(parser)
    parser.set_defaults(held_out=())

    own = parser.add_argument_group("attributes of your own", "They are added to --attributes.")
    own.add_argument(
        "--label-files",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="PREFIX.NAME has a label or a number for each line; blank is unknown",
    )
    own.add_argument(
        "--label",
        dest="corpus_labels",
        nargs=2,
        action="append",
        default=[],
        metavar=("PREFIX", "NAME=VALUE"),
        help="one label for a whole corpus; may be repeated",
    )
    add_annotator_argument(own, "or the NAME of an entry point")

    add = parser.add_argument_group(
        "styles", "Rewrites in the target language: here PREFIX means PREFIX.informal and PREFIX.formal."
    ).add_argument
    add("--style-train", nargs="+", default=(), metavar="PREFIX", help="one or more corpora, joined")
    add("--style-valid", metavar="PREFIX")
    add("--style-test", metavar="PREFIX")
    add(
        "--styles",
        type=lambda text: tuple(text.replace(",", " ").split()),
        default=PrepareSettings.styles,
        metavar="A,B",
        help="the two styles, which are also the files' endings (default: informal,formal)",
    )
    add("--style-name", default=PrepareSettings.style_name, metavar="NAME", help="default: %(default)s")
    add("--ds-tag", action="store_true", help="label the translations too, by an n-gram model of each style")


def run(args: argparse.Namespace) -> None:
    from data_prep.prepare.prepare import prepare
    from data_prep.prepare.summary import summarise

    if args.binarised and (args.train or args.valid or args.test or args.pretrained):
        raise InputError(
            "--binarised has its own splits and subwords: drop --train, --valid, --test and --pretrained"
        )
    if not (args.binarised or (args.source_lang and args.target_lang and args.train and args.valid)):
        raise InputError("prepare needs -s, -t, --train and --valid, or else --binarised")
    settings = PrepareSettings(**{name: getattr(args, name) for name in PrepareSettings.__annotations__})
    vocabulary = None
    if args.pretrained:
        from fairseq_control.retrofit.bases import open_base

        vocabulary = open_base(args.pretrained).vocabulary(
            args.source_lang, args.target_lang, args.subword_model
        )
    print(summarise(prepare(settings, vocabulary)), file=sys.stderr)
