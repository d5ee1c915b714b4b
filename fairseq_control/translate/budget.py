"""How many characters a translation may have."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from data_prep.common.errors import InputError

# Length compliance, from the IWSLT 2022 task on isometric translation.
SHORT_SOURCE = 10  # characters
TOLERANCE = 10  # percent


def characters(line: str) -> int:
    """The length of a line without its spaces."""
    return len(line.strip().replace(" ", ""))


@dataclass(frozen=True)
class Budget:
    """The fewest and the most characters of a translation. `Budget(0, 42)` allows at most 42."""

    low: int
    high: int
    counts_spaces: bool = True

    @classmethod
    def isometric(cls, source: str) -> "Budget | None":
        """Within 10% of the source's length. A very short source has no budget."""
        size = characters(source)
        slack = size * TOLERANCE // 100
        return cls(size - slack, size + slack, False) if size > SHORT_SOURCE else None

    @classmethod
    def of(cls, source: str, max_chars: Any, isometric: Any) -> "Budget | None":
        """The budget that a user's `max_chars` and `isometric` ask for, after checking both."""
        if isometric not in (None, False, True):
            raise InputError(f"isometric is true or false, not {isometric!r}")
        if max_chars is None:
            return cls.isometric(source) if isometric else None
        if isometric:
            raise InputError("give max_chars or isometric, not both")
        if isinstance(max_chars, bool) or not isinstance(max_chars, Integral) or int(max_chars) < 1:
            raise InputError(f"max_chars must be a whole number from 1, not {max_chars!r}")
        return cls(0, min(int(max_chars), 2**31), True)

    def size(self, text: str) -> int:
        return len(text) if self.counts_spaces else characters(text)

    def miss(self, size: int) -> int:
        """By how many characters a size is outside the budget."""
        return max(self.low - size, size - self.high, 0)

    def problem(self, text: str) -> str | None:
        size = self.size(text)
        if not self.miss(size):
            return None
        if self.counts_spaces:
            return f"does not fit: {size} characters for {self.high}"
        return f"does not fit: {size} characters without spaces for {self.low} to {self.high}"
