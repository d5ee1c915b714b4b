"""The share of outputs in the register that was asked for.

With --reference, only the lines whose reference has a register count.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_prep.annotate.file import politeness_labels
from data_prep.annotate.functions import load_functions
from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, share_counts
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_output, add_reference, add_source

# Japanese has two polite levels. Other levels, such as unknown, are in no register.
REGISTER_OF = {"polite": "polite", "informal": "informal", "formal": "polite"}
OPPOSITE = {"polite": "informal", "informal": "polite"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_output(parser)
    add("--lang", help="the output's language, whose annotator labels it")
    add("--data", type=Path, metavar="FOLDER", help="or a data or model folder, whose annotator does")
    add(
        "--annotator", metavar="politeness=FILE", help="or a learned annotator, or politeness=MODULE:FUNCTION"
    )
    add("--level", required=True, choices=list(REGISTER_OF), help="the level that was asked for")
    add("--politeness-rules", default="default", metavar="NAME", help="Japanese also has: paper")
    add_source(parser, required=False)
    add_reference(parser, required=False)


def score(args: Namespace) -> Json:
    functions = load_functions([args.annotator] if args.annotator else [])
    if functions.keys() - {"politeness"}:
        raise InputError(f"--annotator {args.annotator}: the name before = must be politeness")
    paths = [path for path in (args.output, args.source, args.reference) if path]
    lines = dict(zip(paths, read_parallel(*paths), strict=True))

    def labels_of(path: Path) -> list[str]:
        pairs = zip(lines.get(args.source) or [""] * len(lines[path]), lines[path], strict=True)
        return list(politeness_labels(pairs, args.lang, args.politeness_rules, functions, args.data))

    labels = labels_of(args.output)
    if args.reference:
        wanted = registers(labels_of(args.reference))
        labels = [x for x, register in zip(labels, wanted, strict=True) if register]
    found = accuracy([labels], args.level)
    return {
        "accuracy": found["accuracy"]["mean"],
        "interval": found["accuracy"]["interval"],
        "opposite": found["opposite"]["mean"],
        "sentences": len(labels),
    }


def registers(levels: Sequence[str]) -> np.ndarray:
    """The register of each level, or an empty string if it has none."""
    return np.array([REGISTER_OF.get(level, "") for level in levels], str)


def accuracy(labels: Sequence[Sequence[str]], level: str, system: str = "", interval: bool = True) -> Json:
    """The percentage of each model's labels in the register of `level`, and in the opposite one."""

    def share(register: str) -> Scores:
        return Scores([share_counts(registers(levels) == register) for levels in labels], percent, system)

    wanted = REGISTER_OF[level]
    return {
        "sentences": len(labels[0]),
        "accuracy": share(wanted).summary(interval),
        "opposite": share(OPPOSITE[wanted]).summary(),
    }
