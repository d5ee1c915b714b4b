"""Accuracy and speed of the German politeness annotator.

Usage: python -m benchmarks.politeness DATA, where DATA holds cocoa-en-de, politeness-cases and tatoeba-en-de.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from data_prep import politeness
from data_prep.text import corpus_file, read_lines, read_pairs

Case = tuple[str, ...]  # label, English, German

OWN_CASES = Path(__file__).parents[1] / "tests" / "data"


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data

    sets = {f"CoCoA-MT {side}": read_cocoa(data / "cocoa-en-de", side) for side in ("formal", "informal")}
    sets["politeness-cases"] = read_cases(data / "politeness-cases" / "de.tsv")
    sets |= {path.name: read_cases(path) for path in sorted(OWN_CASES.glob("politeness_de*.tsv"))}
    print(f"{'':28}{'lines':>6}{'with source':>13}{'without':>9}")
    for name, cases in sets.items():
        print(f"{name:28}{len(cases):6}{accuracy(cases, True):13.1%}{accuracy(cases, False):9.1%}")

    prefix = data / "tatoeba-en-de" / "train"
    sources, targets = (list(read_lines(corpus_file(prefix, lang))) for lang in ("en", "de"))
    start = time.process_time()
    labels = politeness.label("de", targets, sources)
    print(f"\nTatoeba train: {len(labels) / (time.process_time() - start):,.0f} lines/s on one core")
    print(", ".join(f"{level} {count / len(labels):.1%}" for level, count in Counter(labels).most_common()))
    same = sum(a == b for a, b in zip(labels, politeness.label("de", targets), strict=True))
    print(f"the same label without the source: {same / len(labels):.1%}")


if __name__ == "__main__":
    main()
