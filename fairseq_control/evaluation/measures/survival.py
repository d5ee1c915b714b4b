"""The share of numbers, names and negations that reach the output.

Only those that are in both the source and the reference count.
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import numpy as np

from fairseq_control.evaluation.bootstrap import Json, number, percent
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_lang, add_output, add_reference, add_source
from fairseq_control.translate.facts import facts_of, words_of

KINDS = ("numbers", "names", "negation")

KATAKANA = re.compile(r"[ァ-ヺー]+")


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_source(parser)
    add_reference(parser)
    parser.add_argument("--source-lang", default="en", metavar="LANG", help="default: en")
    add_lang(parser)


def score(args: Namespace) -> Json:
    outputs, sources, references = read_parallel(args.output, args.source, args.reference)
    counts = Survival(args.source_lang, args.lang, sources, references).counts(outputs)
    return {
        kind: {"survived": number(percent(table.sum(0))), "items": int(table[:, 1].sum())}
        for kind, table in counts.items()
    }


class Survival:
    """The numbers, names and negations that each translation of a test set should contain."""

    def __init__(
        self, source_lang: str, target_lang: str, sources: Sequence[str], references: Sequence[str]
    ) -> None:
        self.lang = target_lang
        # A word that also occurs in lower case is not a name: it only started a sentence.
        common = {word for line in [*sources, *references] for word in words_of(line) if word.islower()}
        self.wanted: dict[str, list[set[str]]] = {kind: [] for kind in KINDS}
        for source, reference in zip(sources, references, strict=True):
            given, kept = facts_of(source_lang, source), facts_of(target_lang, reference)
            names = {w for w in words_of(source) if w[0].isupper() and w[1:] and w.lower() not in common}
            # Japanese spells foreign names in katakana.
            given["names"] = names | set(filter(KATAKANA.fullmatch, kept["names"])) if names else names
            for kind in KINDS:
                self.wanted[kind].append(given[kind] & kept[kind])

    def total(self, kind: str) -> int:
        return sum(map(len, self.wanted[kind]))

    def counts(self, outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """For each kind and sentence: how many items survive, and how many should."""
        found = [facts_of(self.lang, output) for output in outputs]
        return {
            kind: np.array([(len(x & items[kind]), len(x)) for x, items in zip(wanted, found, strict=True)])
            for kind, wanted in self.wanted.items()
        }
