"""Labels and numbers as users write them, turned into an attribute's values."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from data_prep.common.attribute import NEUTRAL, ORACLE, Attribute
from data_prep.common.errors import InputError
from data_prep.common.text import read_lines

MOST_LEVELS = 100
LARGEST = 1e9

Label = str | float  # NaN is unknown


def as_label(value: Any) -> Label:
    """A number, NaN for a blank, or else the label in lower case and without surrounding space."""
    text = "" if value is None else " ".join(unicodedata.normalize("NFC", str(value)).lower().split())
    with suppress(ValueError):
        if "_" not in text:  # Python would read 2019_1 as a number
            return float(text or "nan")
    return text


def read_labels(path: Path, lines: int, source: Path) -> list[str]:
    """Read a label file, which must have one label for each of the `lines` of `source`."""
    labels = list(read_lines(path))
    if len(labels) < lines or any(map(str.strip, labels[lines:])):
        raise InputError(f"{path} has {len(labels)} lines but {source} has {lines}; it needs one for each")
    return labels[:lines]


def known_values(labels: Iterable[Any], levels: Mapping[str, float]) -> np.ndarray:
    """The values of labels for a trained attribute. A label that training never saw gives NaN."""
    found = map(as_label, labels)
    values = (levels.get(x, math.nan) if isinstance(x, str) else math.nan if levels else x for x in found)
    return np.fromiter(values, np.float32)


class LabelReader:
    """Turns one attribute's labels into values. The training text is read first, and fixes the levels."""

    def __init__(self, name: str, levels: Mapping[str, float]) -> None:
        self.name, self.levels = name, dict(levels)
        self.is_settled, self.has_numbers = bool(levels), False

    @classmethod
    def of(cls, trained: Attribute) -> "LabelReader":
        reader = cls(trained.name, trained.levels)
        reader.is_settled, reader.has_numbers = True, not trained.levels
        return reader

    def read(self, labels: Iterable[Any], origin: str) -> np.ndarray:
        """A value for each label. Errors name `origin` and the line."""
        values = []
        for number, label in enumerate(labels, start=1):
            try:
                values.append(self.value(label))
            except InputError as error:
                raise InputError(f"{origin}, line {number}: {error}") from error
        return np.array(values, np.float32)

    def value(self, given: Any) -> float:
        label = as_label(given)
        if isinstance(label, float) and math.isnan(label):
            return label
        if (self.has_numbers and isinstance(label, str)) or (self.levels and isinstance(label, float)):
            found = "numbers" if self.has_numbers else f"labels ({', '.join(self.levels)})"
            raise InputError(f"{self.name} has {found} before this, and here {given!r}; blank is unknown")
        if isinstance(label, float):
            if abs(label) > LARGEST:
                raise InputError(f"{given!r} is too large; numbers go up to {LARGEST:,.0f}")
            self.has_numbers = True
            return label
        if label not in self.levels:
            self._check_new(label)
            self.levels[label] = len(self.levels) + 1.0
        return self.levels[label]

    def settle(self, training: Iterable[np.ndarray]) -> None:
        """Fix the levels, and renumber them and `training` by name so that line order does not matter."""
        if self.levels and not self.is_settled:
            by_name = {level: rank + 1.0 for rank, level in enumerate(sorted(self.levels))}
            table = np.array([math.nan, *map(by_name.get, self.levels)])
            for values in training:
                values[:] = table[np.nan_to_num(values).astype(int)]
            self.levels = by_name
        self.is_settled = True

    def _check_new(self, label: str) -> None:
        if self.is_settled:
            raise InputError(
                f"{self.name} has no level {label!r}; it has: {', '.join(self.levels) or 'none'}"
            )
        if label in (NEUTRAL, ORACLE):
            raise InputError(f"{label!r} has another meaning in requests; rename it, or leave the line blank")
        if re.fullmatch(r"[\"']?[-+−]?\d[\d.]* ?[%\"']?", label):
            raise InputError(f"{label!r} is no plain number; write it like -0.35, without quotes or %")
        if set(label) & set(",:="):
            raise InputError(f"{label!r} is no number, and a label holds no comma, colon or equals sign")
        if len(self.levels) == MOST_LEVELS:
            raise InputError(f"{self.name} has more than {MOST_LEVELS} different labels")
