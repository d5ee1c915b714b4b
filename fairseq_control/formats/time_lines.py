"""The cues of SRT and WebVTT: an optional name, a line with two times, and the text.

The libraries for these formats write every time in their own form, misread some, and skip what they do not
understand. So the lines are read here, and only located, never rewritten.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile

from fairseq_control.formats.cues import POSITION_TAG, Cue, FileLine, error_at

SIXTY = "[0-5]?[0-9]"
TIME = rf"[0-9]{{1,5}}:{SIXTY}:{SIXTY}(?:[.,:][0-9]{{1,3}})?|{SIXTY}:{SIXTY}[.,][0-9]{{1,3}}"
TIME_LINE = re.compile(rf"\s*({TIME})\s*(?:--?|[–—]|- -) ?>\s*({TIME})(?:\s(.*))?")
DAMAGED_TIME_LINE = re.compile(
    r"\s*(?=\S{0,20}\d:)\S{1,40}\s*(?:-->|[-–— ]{1,3}>\s*\w*:?\d+:)"  # something like a time, and an arrow
    r"|\s*\S{0,40}\s?-->\s*\d+:\d\d\S*[.,]\d"  # an arrow and a time
    r"|\s*\d+:\d\d(?::\d\d)?[.,]\d{3}\b"  # a time without an arrow
)
POSITION_SETTING = re.compile(r"\b(?:line|region|Y1):\S+")


def is_time_line(line: FileLine, name: str) -> bool:
    """Whether a line holds a cue's times. Damaged times are refused, or their cue would join another."""
    if TIME_LINE.fullmatch(line.text):
        return True
    if DAMAGED_TIME_LINE.match(" ".join(line.text[:200].split())):
        raise error_at(name, line, f"cannot read a cue's times in {line.text.strip()[:60]!r}")
    return False


def cue_of(name: str, time_line: FileLine, body: Sequence[FileLine]) -> Cue:
    """The cue that has these times, and the text in `body`. Blank lines after the text are not part of it."""
    match = TIME_LINE.fullmatch(time_line.text)
    assert match
    start, end, settings = match.groups("")
    shown = [line for line in body if line.text.strip()]
    span = (time_line.end, time_line.end)
    if shown:  # an empty line before the text would hide it, but a line of spaces keeps a place on the screen
        span = (next(dropwhile(lambda line: line.text.isspace(), body)).start, shown[-1].end)
    lines = [line.text for line in shown]
    place = " ".join(POSITION_SETTING.findall(settings) + POSITION_TAG.findall("".join(lines)))
    return Cue(
        name, time_line.number, _milliseconds(start), _milliseconds(end), (start, end), lines, span, place
    )


def _milliseconds(time: str) -> int:
    """The digits after the seconds are a decimal fraction, so 27,46 is 27,460. The hours may be left out."""
    parts = re.split("[:.,]", time)
    *clock, fraction = parts if len(parts) == 4 or re.search("[.,]", time) else [*parts, ""]
    seconds = sum(int(part) * 60**power for power, part in enumerate(reversed(clock)))
    return seconds * 1000 + int(fraction.ljust(3, "0"))
