"""A stand-in for rewrites by people: English sentences with contractions, and with them written out."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from data_prep.common.text import corpus_file, read_lines

SPLITS = ("train", "valid", "test")
MOST_PAIRS = 10_000  # a small set, as real ones are
FULL_FORMS = {
    r"\b(c)an't": r"\1annot",
    r"\b(w)on't": r"\1ill not",
    r"\b(do|does|did|is|are|was|were|has|have|had|could|should|would|must|need)n't": r"\1 not",
    r"\b(I)'m": r"\1 am",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"\b(he|she|it|that|there|here|what|who|where)'s(?= (been|got|had)\b)": r"\1 has",
    r"\b(he|she|it|that|there|here|what|who|where)'s(?! \w+(ed|en|ne)\b)": r"\1 is",
}


def files(corpus: Path) -> list[Path]:
    return [corpus_file(str(corpus / split), "en") for split in SPLITS]


def lines(corpus: Path) -> Iterator[tuple[str, str]]:
    """Yield the name of an output file and a line for it."""
    for split, path in zip(SPLITS, files(corpus), strict=True):
        pairs = {line: full for line in read_lines(path) if (full := written_out(line))}
        for line in random.Random(0).sample(list(pairs), min(len(pairs), MOST_PAIRS)):
            yield f"{split}.informal", line
            yield f"{split}.formal", pairs[line]


def written_out(line: str) -> str | None:
    """The line with its contractions written out.

    None if it has none, or one whose full form is in doubt or would change the word order.
    """
    full = line = line.replace("’", "'")
    if "'" not in line or ("n't" in line and "?" in line):
        return None
    for short, long in FULL_FORMS.items():
        full = re.sub(short, long, full, flags=re.IGNORECASE)
    return None if "'" in full else full
