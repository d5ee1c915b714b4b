"""How much text a cue may hold."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from data_prep.common.errors import InputError
from data_prep.languages import Language, SubtitleLimits


@dataclass(frozen=True)
class Limits:
    """The reading speed in characters a second, the width of a line, and the lines of a cue.

    What is left out is taken from the target language. Markup does not count. In the reading speed, a line
    break counts as one character.
    """

    cps: float | None = None
    line_chars: int | None = None
    max_lines: int | None = None

    def __post_init__(self) -> None:
        cps, line_chars, max_lines = (1 if x is None else x for x in asdict(self).values())
        if not (0 < cps < math.inf and line_chars >= 1 and 1 <= max_lines <= 10):
            raise InputError("the characters a second and a line must be above 0, and the lines from 1 to 10")

    def for_language(self, lang: Language) -> SubtitleLimits:
        return lang.subtitle_limits._replace(**{name: x for name, x in asdict(self).items() if x is not None})


def readable(limits: SubtitleLimits, milliseconds: int) -> int:
    """How many characters can be read in this time."""
    return max(0, math.floor(limits.cps * milliseconds / 1000))


def excess(limits: SubtitleLimits, lines: Sequence[str], to_read: int, milliseconds: int) -> str | None:
    """Which limits a cue exceeds, if any. Of the characters in its lines, `to_read` are new to the viewer."""
    longest, allowed, found = max(map(len, lines), default=0), readable(limits, milliseconds), []
    if milliseconds < 0:
        found.append("it ends before it starts")
    elif to_read > allowed:
        found.append(f"{to_read} characters for {allowed} in {milliseconds / 1000:g} s")
    if longest > limits.line_chars:
        found.append(f"a line of {longest} for {limits.line_chars}")
    if len(lines) > limits.max_lines:
        found.append(f"{len(lines)} lines for {limits.max_lines}")
    return ", ".join(found) or None
