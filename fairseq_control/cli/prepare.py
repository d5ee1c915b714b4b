"""Turn raw parallel text into an annotated fairseq data folder.

PREFIX means PREFIX.SOURCE and PREFIX.TARGET, plain or .gz, with one sentence a line.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from data_prep.common.attribute import BUILT_IN
from data_prep.prepare.settings import PrepareSettings
from fairseq_control.cli.align import add_aligner_arguments
from fairseq_control.cli.arguments import add_annotator_argument, positive_int


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-s", "--source-lang", required=True, metavar="SOURCE")
    add("-t", "--target-lang", required=True, metavar="TARGET")
    add("--train", required=True, nargs="+", metavar="PREFIX", help="one or more corpora, joined")
    add("--valid", required=True, metavar="PREFIX")
    add("--test", metavar="PREFIX")
    add("--out", required=True, type=Path, metavar="DATA", help="a folder that does not exist yet")
    add(
        "--attributes",
        type=lambda text: text.replace(",", " ").lower().split(),
        metavar="NAME,…",
        help=f"from {', '.join(BUILT_IN)} (default: all that the target language has, but characters)",
    )
    add("--pretrained", metavar="MODEL", help="use the subwords of this model, in order to retrofit it")
    add(
        "--subword-model",
        type=Path,
        nargs="+",
        default=(),
        metavar="FILE",
        help="reuse a SentencePiece model, or one for each side",
    )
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

    settings = PrepareSettings(**{name: getattr(args, name) for name in PrepareSettings.__annotations__})
    vocabulary = None
    if args.pretrained:
        from fairseq_control.retrofit.bases import open_base

        vocabulary = open_base(args.pretrained).vocabulary(
            args.source_lang, args.target_lang, args.subword_model
        )
    print(summarise(prepare(settings, vocabulary)), file=sys.stderr)
