"""WebVTT subtitles. Comments, styles and cue settings are written back as they were read."""

import html
from collections.abc import Sequence

import webvtt

from data_prep.common.errors import InputError
from fairseq_control.formats.cues import Cue, check_time_lines

TIME = r"(?:\d+:)?[0-5]?\d:[0-5]?\d\.\d{1,3}"


class WebVtt:
    """A WebVTT file as a `Document`."""

    def __init__(self, parsed: webvtt.WebVTT) -> None:
        self._parsed = parsed
        self.cues = [
            Cue(
                x.identifier or str(position), _milliseconds(x.start_time), _milliseconds(x.end_time), x.lines
            )
            for position, x in enumerate(parsed.captions, start=1)
        ]

    def with_lines(self, lines: Sequence[list[str]]) -> str:
        for caption, own in zip(self._parsed.captions, lines, strict=True):
            caption.lines = own
        return self._parsed.content.rstrip("\n") + "\n"

    def escaped(self, text: str) -> str:
        return html.escape(text, quote=False)

    def unescaped(self, text: str) -> str:
        return html.unescape(text)


def read(text: str, name: str) -> WebVtt:
    try:
        parsed = webvtt.from_string(text.lstrip())
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise InputError(f"{name} is not WebVTT, which begins with WEBVTT: {error}") from error
    check_time_lines(text, len(parsed.captions), TIME, name)
    return WebVtt(parsed)


def _milliseconds(time: webvtt.models.Timestamp) -> int:
    hours, minutes, seconds, milliseconds = time.to_tuple()
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds
