"""SubRip (SRT) subtitles."""

import re
from collections.abc import Sequence
from datetime import timedelta

import srt

from data_prep.common.errors import InputError
from fairseq_control.formats.cues import Cue, check_time_lines

MILLISECOND = timedelta(milliseconds=1)
LINE_BREAK = re.compile(r"\n|\\N")  # files converted from SubStation keep its \N


class Srt:
    """An SRT file as a `Document`."""

    def __init__(self, items: list[srt.Subtitle]) -> None:
        self._items = items
        self.cues = [
            Cue(
                str(position if item.index is None else item.index),
                item.start // MILLISECOND,
                item.end // MILLISECOND,
                LINE_BREAK.split(item.content),
            )
            for position, item in enumerate(items, start=1)
        ]

    def with_lines(self, lines: Sequence[list[str]]) -> str:
        for item, cue, own in zip(self._items, self.cues, lines, strict=True):
            item.index, item.content = int(cue.name), "\n".join(own)
        return srt.compose(self._items, reindex=False)

    def escaped(self, text: str) -> str:
        return text  # SRT has no escapes

    unescaped = escaped


def read(text: str, name: str) -> Srt:
    def error_at(offset: int, message: str) -> InputError:
        number = text.count("\n", 0, offset) + 1
        return InputError(f"{name}, line {number}: {message}")

    if digits := re.search(r"[0-9]{100}", text):  # the library takes cubic time over a run of digits
        raise error_at(digits.start(), "too many digits")
    try:
        items = list(srt.parse(text))
    except OverflowError as error:
        raise InputError(f"{name}: a cue's time is too large") from error
    except srt.SRTParseError as error:
        blanks = len(error.unmatched_content) - len(error.unmatched_content.lstrip())
        raise error_at(error.expected_start + blanks, "this is not a cue of SRT") from error
    check_time_lines(text, len(items), srt.RGX_TIMESTAMP, name)
    return Srt(items)
