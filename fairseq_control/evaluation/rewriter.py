"""The naive way to control length: cut a translation, or repeat it from its start."""

from collections.abc import Sequence
from itertools import cycle, islice

from data_prep.common.subwords import Subwords


def rewrite(
    subwords: Subwords, outputs: Sequence[str], references: Sequence[str], factor: float
) -> list[str]:
    """Give each output `factor` times the subwords of its reference."""
    pairs = zip(subwords.encode(outputs), subwords.encode(references), strict=True)
    return [subwords.decode(resize(output, factor * len(reference))) for output, reference in pairs]


def resize(tokens: Sequence[int], length: float) -> list[int]:
    return list(islice(cycle(tokens), max(1, round(length))))
