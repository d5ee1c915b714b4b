"""WebVTT subtitles."""

import html
import re
from itertools import pairwise, takewhile

from fairseq_control.formats.cues import Document, FileLine, error_at, file_lines, language_spans
from fairseq_control.formats.time_lines import TIME_LINE, cue_of, is_time_line

OTHER_BLOCK = re.compile(r"NOTE(?:\s|\Z)|(?:STYLE|REGION)\s*\Z")
ENTITY = re.compile(r"&#?\w{1,30};?")  # Python cannot convert a number of any length
JOINED = "text after a blank line, which players do not show, was taken as part of this cue"


class WebVtt(Document):
    """A WebVTT file."""

    def unescaped(self, text: str) -> str:
        return ENTITY.sub(lambda match: html.unescape(match[0]), text)

    def escaped(self, text: str, source: str) -> str:
        return html.escape(text, quote=False)


def read(text: str, name: str) -> WebVtt:
    lines = list(file_lines(text))
    first = next((line for line in lines if line.text.strip()), lines[0])
    if not re.match(r"\s*WEBVTT\b", first.text):
        raise error_at(name, first, "this is not WebVTT, which begins with WEBVTT")
    if "-->" in first.text:
        raise error_at(name, first, "a cue's times cannot be on the line of WEBVTT; put a blank line between")
    lines = lines[first.number - 1 :]
    rows = _time_rows(lines, name)
    starts = [row - _has_identifier(lines, row) for row in rows] + [len(lines)]
    cues = []
    for position, (row, (start, end)) in enumerate(zip(rows, pairwise(starts), strict=True), start=1):
        end = next((x for x in range(row + 1, end) if _starts_other_block(lines, x)), end)
        body = lines[row + 1 : end]
        cue = cue_of(lines[start].text.strip() if start < row else str(position), lines[row], body)
        is_joined = any(not before.text and line.text.strip() for before, line in pairwise(body))
        cues.append(cue._replace(problem=JOINED) if is_joined else cue)
    header = list(takewhile(lambda line: line.text.strip(), lines[: starts[0]]))
    return WebVtt(text, cues, language_spans(header))


def _time_rows(lines: list[FileLine], name: str) -> list[int]:
    """The rows that hold a cue's times. A comment or a style may mention times without being a cue."""
    rows, block, is_in_css_comment = [], "", False
    for row, line in enumerate(lines):
        if not line.text.strip():
            block, is_in_css_comment = "", False
        elif _starts_other_block(lines, row):
            block = line.text.split()[0]
        elif not is_in_css_comment and (
            TIME_LINE.fullmatch(line.text) if block else is_time_line(line, name)
        ):
            rows.append(row)
            block = ""
        elif block == "STYLE" and ("/*" in line.text or "*/" in line.text):
            is_in_css_comment = line.text.rfind("/*") > line.text.rfind("*/")
    return rows


def _starts_other_block(lines: list[FileLine], row: int) -> bool:
    return row > 0 and not lines[row - 1].text.strip() and bool(OTHER_BLOCK.match(lines[row].text))


def _has_identifier(lines: list[FileLine], time_row: int) -> bool:
    """Whether the line above these times is an identifier, which it is if it follows a blank line."""
    if time_row < 3 or not lines[time_row - 1].text.strip() or TIME_LINE.fullmatch(lines[time_row - 1].text):
        return False
    blank, before = lines[time_row - 2].text, lines[time_row - 3].text
    return not blank or (blank.isspace() and not TIME_LINE.fullmatch(before))
