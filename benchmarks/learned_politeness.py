"""Accuracy of learned politeness annotators, on lines that they did not learn from.

Usage: python -m benchmarks.learned_politeness DATA [--lang LANG…] [--no-seeds], where DATA holds
cocoa-en-LANG. If it also has software-en-LANG or tatoeba-en-LANG, those are labelled too.
"""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.politeness import read_cases
from data_prep import politeness
from data_prep.common.text import Pair, find_corpus_file, read_lines
from data_prep.politeness.english import Source
from data_prep.politeness.learned.annotator import REGISTERS, LearnedAnnotator
from data_prep.politeness.learned.seeds import read_seeds
from data_prep.politeness.learned.training import learn
from fairseq_control.evaluation.measures.politeness import REGISTER_OF

SHIPPED = ("es", "it", "nl", "pt")  # in the order of the columns of UNADDRESSED
UNADDRESSED = Path(__file__).with_name("politeness_unaddressed.tsv")
FOLDS = 5


class Contrast(NamedTuple):
    source: str
    polite: str
    informal: str


Trial = tuple[LearnedAnnotator, Sequence[Contrast]]  # an annotator, and lines that it has not seen


def read_columns(folder: Path, names: Iterable[str]) -> list[tuple[str, ...]]:
    """The rows of parallel files, or none if the folder does not exist."""
    if not folder.exists():
        return []
    files = (find_corpus_file(folder / prefix, ending) for prefix, ending in (x.split(".", 1) for x in names))
    return list(zip(*(read_lines(file) if file else () for file in files), strict=False))


def read_contrasts(folder: Path, split: str, lang: str) -> list[Contrast]:
    names = [f"{split}.{ending}" for ending in ("en", f"formal.{lang}", f"informal.{lang}")]
    return [Contrast(*row) for row in read_columns(folder, names)]


def percent(hits: Iterable[bool]) -> str:
    found = list(hits)
    return f"{100 * sum(found) / len(found):.1f}" if found else "-"


def show(title: str, lines: int, with_source: str, without: str) -> None:
    print(f"  {title:46}{lines:6}{with_source:>16}{without:>16}")


def show_accuracy(title: str, trials: Sequence[Trial]) -> None:
    """The share of polite and of informal lines that get their label, among the pairs that differ."""
    cases = [(annotator, x) for annotator, held_out in trials for x in held_out if x.polite != x.informal]

    def shares(has_source: bool) -> str:
        return " / ".join(
            percent(own.label(getattr(x, level), x.source * has_source) == level for own, x in cases)
            for level in REGISTERS
        )

    if cases:
        show(title, len(cases), shares(True), shares(False))


def show_false_labels(title: str, cases: Sequence[tuple[LearnedAnnotator, Pair]]) -> None:
    """The share of these lines that get a label, though none should. A line's source may be empty."""
    if cases:
        with_source = percent(own.label(x, source) != "unknown" for own, (source, x) in cases if source)
        show(
            f"labelled: {title}",
            len(cases),
            with_source,
            percent(own.label(x) != "unknown" for own, (_, x) in cases),
        )


def shared_sentences(contrast: Contrast) -> list[str]:
    """The sentences of at least four words that are the same in both registers."""
    polite, informal = (re.split(r"(?<=[.!?])\s+", line) for line in contrast[1:])
    return [x for x in polite if x in informal and len(x.split()) > 3]


def show_against_rules(annotator: LearnedAnnotator, pairs: Sequence[tuple[str, ...]], lang: str) -> None:
    """For each level that the built-in rules give, how often the learned annotator agrees."""
    labels = politeness.label(lang, [x for _, x in pairs], [source for source, _ in pairs])
    for level in annotator.LEVELS:
        own = [
            pair for pair, label in zip(pairs, labels, strict=True) if REGISTER_OF.get(label, label) == level
        ]
        shares = (percent(annotator.label(x, source * has) == level for source, x in own) for has in (1, 0))
        show(f"Tatoeba valid, {level} by the rules: agrees", len(own), *shares)


def measure(data: Path, lang: str, has_seeds: bool) -> None:
    seeds = read_seeds(politeness.SHIPPED / f"{lang}.seeds.txt") if has_seeds and lang in SHIPPED else None
    cocoa = read_contrasts(data / f"cocoa-en-{lang}", "train", lang)

    def learned(contrasts: Iterable[Contrast]) -> LearnedAnnotator:
        return learn(((x.polite, x.informal) for x in contrasts), seeds, lang)

    folds = [
        (learned(x for n, x in enumerate(cocoa) if n % FOLDS != k), cocoa[k::FOLDS]) for k in range(FOLDS)
    ]
    # Each half of the file is one domain: telephone calls, or topical chat.
    first, second, whole = cocoa[: len(cocoa) // 2], cocoa[len(cocoa) // 2 :], learned(cocoa)
    software = read_contrasts(data / f"software-en-{lang}", "valid", lang)
    print(f"{lang + ', in percent':48}{'lines':>6}{'with source':>16}{'without':>16}")
    show_accuracy("cross-validation: polite / informal", folds)
    show_accuracy("each domain, learned from the other", [(learned(first), second), (learned(second), first)])
    # The other software strings that differ are mostly in other words, not in another register.
    show_accuracy(
        "software strings with you", [(whole, [x for x in software if Source(x.source).has("you")])]
    )
    equal = [(own, x[:2]) for own, held_out in folds for x in held_out if x.polite == x.informal]
    show_false_labels("pairs with equal sides", equal)
    shared = [(own, ("", y)) for own, held_out in folds for x in held_out for y in shared_sentences(x)]
    show_false_labels("sentences that both sides share", shared)
    show_false_labels("equal software strings", [(whole, x[:2]) for x in software if x.polite == x.informal])
    if lang in SHIPPED:
        for kind in ("plain", "trap"):
            lines = [(x[1], x[2 + SHIPPED.index(lang)]) for x in read_cases(UNADDRESSED) if x[0] == kind]
            show_false_labels(f"model-written, {kind}", [(whole, pair) for pair in lines])
    elif tatoeba := read_columns(data / f"tatoeba-en-{lang}", ["valid.en", f"valid.{lang}"]):
        show_against_rules(whole, tatoeba, lang)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", nargs="+", default=SHIPPED)
    parser.add_argument("--no-seeds", action="store_true")
    args = parser.parse_args()
    for lang in args.lang:
        measure(args.data, lang, not args.no_seeds)


if __name__ == "__main__":
    main()
