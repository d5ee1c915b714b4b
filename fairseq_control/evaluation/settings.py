"""The settings of `evaluate`. The command line imports this module at its start, so it must stay light."""

from argparse import ArgumentTypeError
from collections.abc import Sequence
from dataclasses import dataclass

DEFAULT_STYLES = ("informal", "formal")
DEFAULT_LENGTHS = (0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)  # factors on the reference's length
LENGTH_LIMITS = 0.01, 5  # of a factor, and of the step between two


def parse_styles(text: str) -> list[str]:
    styles = text.replace(",", " ").lower().split()
    if len(styles) != 2 or styles[0] == styles[1] or "unknown" in styles:
        raise ArgumentTypeError(
            f"expected two different names, such as {','.join(DEFAULT_STYLES)}; got {text!r}"
        )
    return styles


def parse_lengths(text: str) -> list[float]:
    """Read a list of factors and of ranges FROM:TO:STEP, which include TO. Return the factors in order."""
    try:
        return sorted({round(x, 4) for item in text.split(",") for x in _length_range(item)})
    except ValueError as error:
        raise ArgumentTypeError(
            "expected factors from {} to {}, as in 0.8,1,1.2, or FROM:TO:STEP, as in 0.8:1.2:0.05; "
            "got {!r}".format(*LENGTH_LIMITS, text)
        ) from error


def _length_range(item: str) -> list[float]:
    numbers = [float(part) for part in item.split(":")]
    first, last, step = numbers * 3 if len(numbers) == 1 else numbers
    if first > last or not all(LENGTH_LIMITS[0] <= x <= LENGTH_LIMITS[1] for x in numbers):
        raise ValueError(item)
    return [first + index * step for index in range(int(round((last - first) / step, 6)) + 1)]


@dataclass(frozen=True)
class EvaluateSettings:
    models: Sequence[str]  # PATH or NAME=PATH
    test: str | None = None
    dev: str | None = None
    out_of_domain: Sequence[str] = ()
    style_test: str | None = None
    styles: Sequence[str] | None = None  # by default the models' own
    sections: Sequence[str] | None = None  # by default those that apply to the models
    annotators: Sequence[str] = ()  # NAME=MODULE:FUNCTION
    comparisons: Sequence[Sequence[str]] = ()  # pairs of SYSTEM or SYSTEM:MODE
    lengths: Sequence[float] | None = None  # by default DEFAULT_LENGTHS
    max_sentences: int | None = None
    beam: int = 4
    lenpen: float = 1.0
    device: str | None = None
