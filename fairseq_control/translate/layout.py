"""Splitting a text at what lays it out: line ends, cells, block tags, list marks and outer white space."""

import re
from collections.abc import Iterator

from fairseq_control.translate.protection.spans import Span, blanked, merged
from fairseq_control.translate.protection.verbatim import verbatim_spans

# A quick test for a text that may be more than one run of words.
MAY_HAVE_LAYOUT = re.compile(r"[\n\t\\<|&\[]|   |\A(?:[\W\d]|[a-z]\))|\s\Z")
FENCED_CODE = r"(?ms)^ {0,3}(```|~~~)[^`\n]*$(?:\n.*?(?:^ {0,3}\1|\Z))?"
CODE_ELEMENT = r"(?is)(?<!`)<(script|style|pre)\b[^<>]*>(?:(?!<\1\b).)*?</\1\s*>"
BLOCK_TAG = (
    r"(?i)<(/?)(p|div|li|[uod]l|d[dt]|h[1-6r]|t[rdh]|table|thead|tbody|blockquote|title|option)\b[^<>]*>"
)
BBCODE_LIST = r"\[list(?:=\w)?\](?=\s*(?:\[\*\]|\Z))|\[/list\]|(?<!\w )\[\*\]|\[\*\](?=\w)"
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
    if "</" in text:
        edges += (match.span() for match in re.finditer(CODE_ELEMENT, text) if not _is_inline(match))
    lines = blanked(text, edges, "\n").split("\n")
    hidden = "\n".join(blanked(line, verbatim_spans(line), "\0") for line in lines)
    edges += (match.span() for match in re.finditer(CELL_END, hidden))
    if "<" in text or "\\" in text:
        edges += _block_tags(hidden)
        edges += (x.span() for x in re.finditer(LINE_BREAK, hidden) if not _is_in_sentence(text, *x.span()))
    if "[" in text:
        edges += (match.span() for match in re.finditer(BBCODE_LIST, hidden))
    start = 0
    for end, following in [*merged(edges), (len(text), len(text))]:
        start += len(re.findall(rf"\A{SPACE}*{LIST_MARKS}", text[start:end])[0])
        end -= len(
            re.findall(r"\A(?:\s|;psbn&|;061#&)*", text[start:end][::-1])[0]
        )  # backwards, to stay linear
        if start < end:
            yield start, end
        start = following


def _is_inline(element: re.Match[str]) -> bool:
    """Whether an element is a short <pre>, which is protected as a term of its sentence."""
    return element[1] == "pre" and "\n" not in element[0] and len(element[0]) < 500


def _block_tags(text: str) -> Iterator[Span]:
    """The block tags, without one that is only named, as in "Use the <div> element"."""
    tags = list(re.finditer(BLOCK_TAG, text))
    closed = {tag[2].lower() for tag in tags if tag[1]}
    for tag in tags:
        start, end = tag.span()
        is_apart = text[start - 1 : start] == text[end : end + 1] == " "
        may_be_word = is_apart and tag[0] == f"<{tag[2]}>" and tag[2].lower() not in {"hr"} | closed
        if not (may_be_word and _is_in_sentence(text, start, end)):
            yield start, end


def _is_in_sentence(text: str, start: int, end: int) -> bool:
    """Whether a line break or a tag is inside a sentence: after a word or comma, before a small letter."""
    before, after = text[max(0, start - 2) : start].rstrip()[-1:], text[end : end + 2].lstrip()[:1]
    return (before.isalpha() or before == ",") and after.islower()
