"""Reading entities, escapes and the artefacts of pasted text as the characters that they stand for."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from fairseq_control.translate.protection.spans import Span
from fairseq_control.translate.protection.verbatim import INTERPOLATION, WINDOWS_PATH

ENTITY = r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});"
ESCAPE = r"\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\[nrt]|\\[^\w\s]|\\_"
INVISIBLE = "\xad\u200b\u2060\ufeff"  # the soft hyphen and spaces without width
# Ligatures, typographic hyphens, and the bold and italic letters of mathematics.
PRESENTATION = "ĳĲſ\u2010\u2011\ufb00-\ufb06\U0001d400-\U0001d7ff"
# Paths and placeholders are matched so that their backslashes are not read as escapes.
SPELLED = rf"({WINDOWS_PATH}|{INTERPOLATION})|{ENTITY}|{ESCAPE}|[{INVISIBLE}{PRESENTATION}]|\s\s+|[^\S ]"


class Reading(NamedTuple):
    """A text as a reader sees it, with the way back to how it was written."""

    text: str
    written: str
    offsets: Sequence[int]  # in `written`, of each position in `text`
    gaps: Sequence[Span] = ()  # the spaces that were written as an entity or an escape

    def spelling(self, start: int, end: int) -> str:
        """How a part of the text was written."""
        return self.written[self.offsets[start] : self.offsets[end]]


def read(written: str) -> Reading:
    is_typed = written.isprintable() and unicodedata.is_normalized("NFKC", written)
    if is_typed and not ("&" in written or "\\" in written or "  " in written or "\u2010" in written):
        return Reading(written, written, range(len(written) + 1))
    pieces: list[str] = []
    offsets: list[int] = []
    gaps, done = [], 0
    for match in re.finditer(SPELLED, written):
        if (meaning := match[0] if match[1] else _meaning(match[0])) == match[0]:
            continue
        offsets += range(done, match.start())
        if meaning == " " and not match[0].isspace():
            gaps.append((len(offsets), len(offsets) + 1))
        offsets += [match.start()] * len(meaning)
        pieces += [written[done : match.start()], meaning]
        done = match.end()
    offsets += range(done, len(written) + 1)
    return Reading("".join([*pieces, written[done:]]), written, offsets, gaps)


def escapes_of(written: str) -> dict[int, str]:
    """A table for `str.translate` that escapes a translation in the way that this text is escaped."""
    if "&" not in written and "\\" not in written:
        return {}
    pattern = rf"{WINDOWS_PATH}|{INTERPOLATION}|`[^`]*`|<[^<>]*>|({ENTITY}|{ESCAPE})"
    found = {_meaning(x): x for x in re.findall(pattern, written) if x and _meaning(x) != x}
    implied: dict[str, str] = {}
    if any(spelling[0] == "&" for spelling in found.values()):
        implied |= {"&": "&amp;", "<": "&lt;"}
    if found.get("'") == "\\'":
        implied['"'] = '\\"'
    bare = re.sub(pattern, "", written)
    table = {x: spelling for x, spelling in implied.items() if x not in bare} | found
    # A character that the text also has unescaped, as the full stop of Markdown's "1\.", needs no escape.
    return {
        ord(x): spelling
        for x, spelling in table.items()
        if len(x) == 1 and x != " " and (x in "'\"&<>*_" or x not in bare)
    }


def _meaning(spelling: str) -> str:
    text = spelling
    if spelling[0] == "&":
        from html import unescape  # its table takes milliseconds to load
        from html.entities import html5

        text = unescape(spelling) if spelling[1] == "#" else html5.get(spelling[1:], spelling)
    elif spelling.startswith("\\u"):
        text = bytes.fromhex(spelling.replace("\\u", "")).decode("utf-16-be", "replace")
    elif spelling[0] == "\\":
        text = " " if spelling[1] in "nrt" else spelling[1]
    if text.isspace():
        return " "
    if re.fullmatch(f"[{PRESENTATION}]", text):
        return unicodedata.normalize("NFKC", text).replace("\u2010", "-")
    return text.strip(INVISIBLE)
