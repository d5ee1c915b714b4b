"""The blind sheet. A row is a label, a source and a translation, and shows neither model nor limit."""

import random
from collections.abc import Iterable
from pathlib import Path

from benchmarks.soundness.outputs import Output
from data_prep.common.errors import InputError
from data_prep.common.text import read_lines, write_lines

SOUND = "sound"  # correct German that says what the source says, apart from fillers and emphasis
DETAIL = "detail"  # correct and true to the source, but it lacks a detail
BROKEN = "broken"  # ungrammatical, or changed in meaning
LABELS = (SOUND, DETAIL, BROKEN)

Labels = dict[tuple[str, str], str]  # by source and translation; empty where none is given yet


def write_sheet(path: Path, outputs: Iterable[Output]) -> None:
    """Shuffle the rephrased lines among their free translations. Labels that the sheet has are kept."""
    known = read_sheet(path) if path.exists() else {}
    pairs = sorted({(x.source, text) for x in outputs if x.text != x.free for text in (x.text, x.free)})
    random.Random(1).shuffle(pairs)
    write_lines(path, ["\t".join([known.get(pair, ""), *pair]) for pair in pairs])


def read_sheet(path: Path) -> Labels:
    labels = {}
    for number, line in enumerate(read_lines(path), 1):
        label, source, text = line.split("\t")
        if label not in ("", *LABELS):
            raise InputError(f"{path}, line {number}: {label!r} is not one of {', '.join(LABELS)}")
        labels[source, text] = label
    return labels
