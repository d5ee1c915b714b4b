"""Splitting a text at what lays it out: line ends, cells, block tags, list marks and outer white space."""

import re
from collections.abc import Iterator

from fairseq_control.translate.protection.spans import Span, blanked, merged
from fairseq_control.translate.protection.verbatim import verbatim_spans

# A quick test for a text that may be more than one run of words.
MAY_HAVE_LAYOUT = re.compile(r"[\n\t\\<|&]|   |\A(?:[\W\d]|[a-z]\))|\s\Z")
FENCED_CODE = r"(?ms)^ {0,3}(```|~~~)[^`\n]*$(?:\n.*?(?:^ {0,3}\1|\Z))?"
BLOCK_TAG = (
    r"(?i)</?(?:p|div|li|[uod]l|d[dt]|h[1-6r]|t[rdh]|table|thead|tbody|blockquote|title|option)\b[^<>]*>"
)
LINE_BREAK = r"(?:(?<!\\)\\[nr]|<[bB][rR] ?/?>)+"
CELL_END = r"[\n\t]|(?<!\\)\\t|(?<!\S)\|+(?!\S)|(?<! ) {3,}(?![ a-z])"
SPACE = r"(?:\s|&nbsp;|&#160;)"
LIST_MARKS = r"(?:(?:[-*+•◦▪‣·–]|#{1,6}|>+(?! ?\d)|\d{1,3}\\?[.)]|[a-z]\)|\[[ xX]\]) +)*"


def runs(text: str) -> Iterator[Span]:
    """The runs of words, each of which is translated by itself. All between them is copied."""
    if not MAY_HAVE_LAYOUT.search(text):
        yield 0, len(text)
        return
    edges = (
        [match.span() for match in re.finditer(FENCED_CODE, text)] if "```" in text or "~~~" in text else []
    )
    lines = blanked(text, edges, "\n").split("\n")
    hidden = "\n".join(blanked(line, verbatim_spans(line), "\0") for line in lines)
    edges += (match.span() for match in re.finditer(CELL_END, hidden))
    if "<" in text or "\\" in text:
        edges += (match.span() for match in re.finditer(BLOCK_TAG, hidden))
        edges += (x.span() for x in re.finditer(LINE_BREAK, hidden) if not _is_in_sentence(text, *x.span()))
    start = 0
    for end, following in [*merged(edges), (len(text), len(text))]:
        start += len(re.findall(rf"\A{SPACE}*{LIST_MARKS}", text[start:end])[0])
        end -= len(
            re.findall(r"\A(?:\s|;psbn&|;061#&)*", text[start:end][::-1])[0]
        )  # backwards, to stay linear
        if start < end:
            yield start, end
        start = following


def _is_in_sentence(text: str, start: int, end: int) -> bool:
    """Whether a line break only wraps a sentence: it follows a word or comma, before a small letter."""
    before, after = text[max(0, start - 2) : start].rstrip()[-1:], text[end : end + 2].lstrip()[:1]
    return (before.isalpha() or before == ",") and after.islower()
