"""SubRip (SRT) subtitles."""

import html
import re
from itertools import pairwise

from fairseq_control.formats.cues import Document, FileLine, error_at, file_lines
from fairseq_control.formats.time_lines import cue_of, is_time_line

NUMBER = re.compile(r"\s*#?(-?[0-9]{1,9})\.?\s*")
LINE_BREAK = re.compile(r"\\N|<br ?/?>")  # left by conversion from other formats
ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


class Srt(Document):
    """An SRT file. The format has no escapes, but some tools write HTML's."""

    def unescaped(self, text: str) -> str:
        return ENTITY.sub(lambda match: html.unescape(match[0]), text)

    def escaped(self, text: str, source: str) -> str:
        return html.escape(text, quote=False) if re.search("&(?:amp|lt|gt);", source) else text


def read(text: str, name: str) -> Srt:
    lines = list(file_lines(text))
    rows = [row for row, line in enumerate(lines) if is_time_line(line, name)]
    starts = [_first_row(lines, row) for row in rows] + [len(lines)]
    for line in lines[: starts[0]]:
        if line.text.strip():
            raise error_at(name, line, "this is not a cue of SRT, which has a number, two times and a text")
    cues = []
    for position, (row, (start, end)) in enumerate(zip(rows, pairwise(starts), strict=True), start=1):
        body = lines[row + 1 : end]
        _check_is_one_cue(body, name)
        number = NUMBER.fullmatch(lines[start].text)
        cue = cue_of(str(int(number[1]) if number else position), lines[row], body)
        cues.append(cue._replace(lines=[part for line in cue.lines for part in LINE_BREAK.split(line)]))
    return Srt(text, cues)


def _first_row(lines: list[FileLine], time_row: int) -> int:
    """Where the cue with these times begins: at its number, if it has one."""
    row = time_row - 1
    while row > 0 and not lines[row].text.strip():
        row -= 1
    is_apart = row == time_row - 1 or row <= 0 or not lines[row - 1].text.strip()  # from the text before it
    return row if row >= 0 and is_apart and NUMBER.fullmatch(lines[row].text) else time_row


def _check_is_one_cue(body: list[FileLine], name: str) -> None:
    """Refuse a number that follows a blank line, which begins a cue whose times are missing."""
    for before, line in pairwise(body):
        if not before.text.strip() and NUMBER.fullmatch(line.text):
            raise error_at(name, line, f"cue {line.text.strip()} has no times that can be read")
