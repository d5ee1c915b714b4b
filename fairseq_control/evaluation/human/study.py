"""Which pairs each rater sees, in which order and on which side."""

import hashlib
import random
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.style import identical


class Item(NamedTuple):
    """What the key records about one row of one sheet."""

    rater: int
    line: int
    system_side: str  # A or B


@dataclass(frozen=True)
class Study:
    question: str
    items: dict[str, Item]  # by the name in the sheet, in the sheets' order
    texts: dict[str, dict[str, str]]  # for each item, by column
    identical: int  # how many lines were left out because the systems agree on them


def draw_study(
    system: Path, baseline: Path, question: str, reference: Path | None, raters: int, sample: int, seed: int
) -> Study:
    """Draw the pairs to judge. All raters get the same ones, so that their agreement can be measured."""
    ours, theirs, *references = read_parallel(system, baseline, *filter(None, [reference]))
    different = [row for row, same in enumerate(identical(ours, theirs)) if not same]
    if not different:
        raise InputError(f"{system} and {baseline} are identical, so there is nothing to compare")
    generator = random.Random(seed)
    rows = generator.sample(different, min(sample, len(different)))
    # Each item's name holds this code, so that a sheet cannot be read with another study's key.
    code = hashlib.sha256(ascii([ours, theirs, references, question, rows, seed]).encode()).hexdigest()[:6]

    items, texts = {}, {}
    for rater in range(1, raters + 1):
        first = generator.randrange(2)
        sides = ["AB"[(first + n) % 2] for n in range(len(rows))]  # balanced, as people favour one side
        generator.shuffle(sides)
        generator.shuffle(rows)
        for position, (row, side) in enumerate(zip(rows, sides, strict=True), start=1):
            name = f"s{code}-r{rater}-q{position:03}"
            a, b = (ours[row], theirs[row]) if side == "A" else (theirs[row], ours[row])
            items[name] = Item(rater, row + 1, side)
            texts[name] = ({"reference": references[0][row]} if references else {}) | {"A": a, "B": b}
    return Study(question, items, texts, len(ours) - len(different))
