"""Accuracy and speed of the politeness annotators.

Usage: python -m benchmarks.politeness DATA [--lang fr|ja], where DATA holds tatoeba-en-LANG; cocoa-en-LANG
for German and Japanese; and politeness-cases for German.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from data_prep import politeness
from data_prep.common.text import corpus_file, read_lines, read_pairs

Case = tuple[str, ...]  # label, English, German

OWN_CASES = Path(__file__).parents[1] / "tests" / "data"
FRENCH_LABELS = Path(__file__).with_name("politeness_fr.tsv")


def read_cases(path: Path) -> list[Case]:
    return [tuple(line.split("\t")) for line in read_lines(path) if not line.startswith("#")]


def read_cocoa(folder: Path, side: str) -> list[Case]:
    """One side of the pairs in which both references carry [F] marks."""
    marks = read_pairs(folder / "train.formal.annotated.de", folder / "train.informal.annotated.de")
    pairs = read_pairs(folder / "train.en", folder / f"train.{side}.de")
    level = "polite" if side == "formal" else side
    return [
        (level, *pair)
        for pair, (formal, informal) in zip(pairs, marks, strict=True)
        if "[F]" in formal and "[F]" in informal
    ]


def accuracy(cases: list[Case], with_source: bool) -> float:
    wanted, sources, targets = zip(*cases, strict=True)
    labels = politeness.label("de", targets, sources if with_source else None)
    return sum(a == b for a, b in zip(labels, wanted, strict=True)) / len(cases)


def japanese_accuracy(lines: Sequence[str], side: str, rules: str = "default") -> float:
    """CoCoA-MT has two registers: its formal one covers both polite and formal."""
    wanted = ("polite", "formal") if side == "formal" else ("informal",)
    return sum(level in wanted for level in politeness.label("ja", lines, rules=rules)) / len(lines)


def shares(labels: list[str]) -> str:
    return ", ".join(f"{level} {count / len(labels):.1%}" for level, count in Counter(labels).most_common())


def precision_and_recall(wanted: Sequence[str], labels: Sequence[str], level: str) -> str:
    right = sum(a == b == level for a, b in zip(wanted, labels, strict=True))
    totals = labels.count(level), wanted.count(level)
    return ", ".join(f"{right}/{total} ({right / max(total, 1):.1%})" for total in totals)


def training_split(data: Path, lang: str) -> None:
    prefix = data / f"tatoeba-en-{lang}" / "train"
    sources, targets = (list(read_lines(corpus_file(prefix, side))) for side in ("en", lang))
    start = time.process_time()
    labels = politeness.label(lang, targets, sources)
    print(f"\nTatoeba train: {len(labels) / (time.process_time() - start):,.0f} lines/s on one core")
    print(shares(labels))
    same = sum(a == b for a, b in zip(labels, politeness.label(lang, targets), strict=True))
    print(f"the same label without the source: {same / len(labels):.1%}")


def german(data: Path) -> None:
    sets = {f"CoCoA-MT {side}": read_cocoa(data / "cocoa-en-de", side) for side in ("formal", "informal")}
    sets["politeness-cases"] = read_cases(data / "politeness-cases" / "de.tsv")
    sets |= {path.name: read_cases(path) for path in sorted(OWN_CASES.glob("politeness_de*.tsv"))}
    print(f"{'':28}{'lines':>6}{'with source':>13}{'without':>9}")
    for name, cases in sets.items():
        print(f"{name:28}{len(cases):6}{accuracy(cases, True):13.1%}{accuracy(cases, False):9.1%}")
    training_split(data, "de")


def french(data: Path) -> None:
    pairs = list(read_pairs(*(corpus_file(data / "tatoeba-en-fr" / "test", lang) for lang in ("en", "fr"))))
    numbers, wanted = zip(*read_cases(FRENCH_LABELS), strict=True)
    sources, targets = zip(*(pairs[int(number) - 1] for number in numbers), strict=True)
    for name, given in (("with source", sources), ("without", None)):
        print(f"{len(wanted)} model-labelled lines, {name}: precision, recall")
        labels = politeness.label("fr", targets, given)
        for level in politeness.levels("fr"):
            print(f"  {level:10}{precision_and_recall(wanted, labels, level)}")
    training_split(data, "fr")


def japanese(data: Path) -> None:
    for rules in politeness.rule_sets("ja"):
        print(f"{rules + ' rules':20}{'first half':>12}{'second half':>13}{'all':>8}")
        for side in ("formal", "informal"):
            lines = list(read_lines(data / "cocoa-en-ja" / f"train.{side}.ja"))
            half = len(lines) // 2
            first, second, whole = (
                japanese_accuracy(part, side, rules) for part in (lines[:half], lines[half:], lines)
            )
            labels = politeness.label("ja", lines, rules=rules)
            print(f"{'CoCoA-MT ' + side:20}{first:12.1%}{second:13.1%}{whole:8.1%}   {shares(labels)}")

        lines = list(read_lines(corpus_file(data / "tatoeba-en-ja" / "train", "ja")))
        start = time.process_time()
        labels = politeness.label("ja", lines, rules=rules)
        print(f"Tatoeba train: {len(labels) / (time.process_time() - start):,.0f} lines/s on one core")
        print(shares(labels), end="\n\n")


def main() -> None:
    benchmarks = {"de": german, "fr": french, "ja": japanese}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lang", choices=benchmarks, default="de")
    args = parser.parse_args()
    benchmarks[args.lang](args.data)


if __name__ == "__main__":
    main()
