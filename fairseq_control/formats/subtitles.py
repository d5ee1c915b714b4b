"""SRT and WebVTT, as cues whose text can be replaced while all else stays."""

import html
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from data_prep.common.errors import InputError

try:
    import srt
    import webvtt
except ImportError:
    raise InputError("subtitles need the extra subtitles: pip install srt 'webvtt-py>=0.6'") from None

MILLISECOND = timedelta(milliseconds=1)


class Cue(NamedTuple):
    name: str  # its number or identifier in the file, or else its place
    start: int  # milliseconds
    end: int
    lines: list[str]


class Srt:
    def __init__(self, text: str, name: str) -> None:
        if digits := re.search(r"[0-9]{100}", text):  # the library takes cubic time over them
            raise InputError(f"{name}, line {text.count(chr(10), 0, digits.start()) + 1}: too many digits")
        try:
            self._items = list(srt.parse(text))
        except OverflowError:
            raise InputError(f"{name}: a cue's time is too large") from None
        except srt.SRTParseError as error:
            start = (
                error.expected_start + len(error.unmatched_content) - len(error.unmatched_content.lstrip())
            )
            raise InputError(
                f"{name}, line {text.count(chr(10), 0, start) + 1}: this is not a cue of SRT"
            ) from None
        self.cues = [
            Cue(
                str(place if x.index is None else x.index),
                x.start // MILLISECOND,
                x.end // MILLISECOND,
                re.split(r"\n|\\N", x.content),  # the second is SubStation's
            )
            for place, x in enumerate(self._items, start=1)
        ]
        _check_timings(text, len(self.cues), srt.RGX_TIMESTAMP, name)

    def with_lines(self, lines: Sequence[list[str]]) -> str:
        for item, cue, own in zip(self._items, self.cues, lines, strict=True):
            item.index, item.content = int(cue.name), "\n".join(own)
        return srt.compose(self._items, reindex=False)

    escaped = unescaped = staticmethod(str)


class WebVtt:
    def __init__(self, text: str, name: str) -> None:
        try:
            self._document = webvtt.from_string(text.lstrip())
        except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
            raise InputError(f"{name} is not WebVTT, which begins with WEBVTT: {error}") from None
        self.cues = [
            Cue(x.identifier or str(place), _milliseconds(x.start_time), _milliseconds(x.end_time), x.lines)
            for place, x in enumerate(self._document.captions, start=1)
        ]
        _check_timings(text, len(self.cues), r"(?:\d+:)?[0-5]?\d:[0-5]?\d\.\d{1,3}", name)

    def with_lines(self, lines: Sequence[list[str]]) -> str:
        for caption, own in zip(self._document.captions, lines, strict=True):
            caption.lines = own
        return self._document.content.rstrip("\n") + "\n"

    unescaped = staticmethod(html.unescape)

    @staticmethod
    def escaped(text: str) -> str:
        return html.escape(text, quote=False)


Document = Srt | WebVtt
FORMATS: dict[str, type[Document]] = {"srt": Srt, "vtt": WebVtt}


def _check_timings(text: str, cues: int, time: str, name: str) -> None:
    """Both libraries pass over a cue with a damaged time, or take it for the text of another."""
    timings = [
        (n, x)
        for n, x in enumerate(text.split("\n"), start=1)
        if re.match(r"\s*[\w:]*\d:\d.*(-\s*>\s*\w*:?\d|-->)", x)
    ]
    if len(timings) > cues:
        damaged = [number for number, line in timings if not re.match(rf"\s*{time}\s*-->\s*{time}", line)]
        where = f"{name}, line {damaged[0]}" if damaged else name
        raise InputError(f"{where}: cannot read a cue's times")


def _milliseconds(time: Any) -> int:
    hours, minutes, seconds, milliseconds = time.to_tuple()
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds
