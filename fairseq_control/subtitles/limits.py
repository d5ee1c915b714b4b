"""How much text a cue may hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from data_prep.common.errors import InputError
from data_prep.languages import SubtitleLimits

USUAL = SubtitleLimits()


@dataclass(frozen=True)
class Limits:
    """The reading speed in characters a second, the width of a line, and the lines of a cue.

    Markup does not count. In the reading speed, a line break counts as one character.
    """

    cps: float = USUAL.cps
    line_chars: int = USUAL.line_chars
    max_lines: int = USUAL.max_lines

    def __post_init__(self) -> None:
        if not (0 < self.cps < math.inf and self.line_chars >= 1 and 1 <= self.max_lines <= 10):
            raise InputError("the characters a second and a line must be above 0, and the lines from 1 to 10")

    def readable(self, milliseconds: int) -> int:
        """How many characters can be read in this time."""
        return max(0, math.floor(self.cps * milliseconds / 1000))

    def problem(self, lines: Sequence[str], milliseconds: int) -> str | None:
        """Which limits a cue with these lines and this duration exceeds, if any."""
        size, longest, found = len("\n".join(lines)), max(map(len, lines), default=0), []
        if milliseconds < 0:
            found.append("it ends before it starts")
        elif size > self.readable(milliseconds):
            found.append(f"{size} characters for {self.readable(milliseconds)} in {milliseconds / 1000:g} s")
        if longest > self.line_chars:
            found.append(f"a line of {longest} for {self.line_chars}")
        if len(lines) > self.max_lines:
            found.append(f"{len(lines)} lines for {self.max_lines}")
        return ", ".join(found) or None
