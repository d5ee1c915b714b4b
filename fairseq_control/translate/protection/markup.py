"""Finding the tags of HTML, subtitles and Markdown, and which of them belong together."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fairseq_control.translate.protection.marks import TAG
from fairseq_control.translate.protection.spans import Span, blanked

LINK_END = r"\](?:\((?:[^()]|\([^()]*\))*\)|\[[\w -]*\])"
LINK = rf"(!?\[)[^\[\]]+({LINK_END})"
EMPHASIS = r"\*+|(?<!\w)_+|(?<!_)_+(?!\w)|~~"
ACCESS_KEY = r"(?<!\S)&(?=[^\W\d_])"  # of a menu item, as in "&Open"
VOID = ("br", "hr", "wbr", "img", "input")  # HTML's elements without content
OPENING, NEITHER, CLOSING = 1, 0, -1


class Tag(NamedTuple):
    span: Span
    name: str
    side: int


class Enclosure(NamedTuple):
    """An opening tag and its closing tag. One of them is None if it is in another sentence."""

    opening: Span | None
    closing: Span | None


def tags_of(text: str, hidden: Iterable[Span]) -> list[Tag]:
    """A text's tags in order. What is `hidden`, such as code, may be part of a tag but cannot be one."""
    text = blanked(text, hidden, "\0")
    tags = [_tag(match) for match in re.finditer(TAG, text)] if "<" in text or "{" in text else []
    text = blanked(text, (tag.span for tag in tags), "\0")
    links = re.finditer(LINK, text) if "]" in text else ()
    tags += [Tag(x.span(group), "[", side) for x in links for group, side in ((1, OPENING), (2, CLOSING))]
    if "&" in text:
        tags += (Tag(match.span(), "&", NEITHER) for match in re.finditer(ACCESS_KEY, text))
    if any(x in text for x in "*_~"):
        tags += _emphasis(blanked(text, (tag.span for tag in tags), "\0"))
    return sorted(tags)


def enclosures(tags: Iterable[Tag]) -> list[Enclosure]:
    """The tags that enclose something, innermost first. There are none if the tags are not well nested."""
    found: list[Enclosure] = []
    unclosed: list[Tag] = []
    for tag in tags:
        if tag.side == OPENING:
            unclosed.append(tag)
        elif tag.side == CLOSING:
            if unclosed and unclosed[-1].name != tag.name:
                return []
            found.append(Enclosure(unclosed.pop().span if unclosed else None, tag.span))
    return found + [Enclosure(tag.span, None) for tag in reversed(unclosed)]


def _tag(match: re.Match[str]) -> Tag:
    if switch := re.fullmatch(r"\{\\([ibus])([01])\}", match[0]):
        return Tag(match.span(), switch[1], OPENING if switch[2] == "1" else CLOSING)
    named = re.match(r"<(/?)([A-Za-z][\w:-]*|\d+(?=>))", match[0])
    name = named[2].lower() if named else ""
    if not named or name in VOID or match[0].endswith("/>"):
        return Tag(match.span(), name, NEITHER)
    return Tag(match.span(), name, CLOSING if named[1] else OPENING)


def _emphasis(text: str) -> Iterator[Tag]:
    """Markdown's asterisks, underscores and tildes. A run closes what is open, or opens before a word."""
    unclosed: list[Tag] = []
    for match in re.finditer(EMPHASIS, text):
        (start, end), sign = match.span(), match[0][0]
        before, after = text[start - 1 : start].strip(), text[end : end + 1].strip()
        if before.isalnum() and after.isalnum() and not unclosed:
            continue  # as in 2*3 and d**n
        while before and unclosed and unclosed[-1].name[0] == sign and start < end:
            (first, last), _, _ = unclosed.pop()
            size = min(last - first, end - start)
            if first < last - size:
                unclosed.append(Tag((first, last - size), sign, OPENING))
            yield from (Tag((last - size, last), sign, OPENING), Tag((start, start + size), sign, CLOSING))
            start += size
        if start == match.start() and after and not before.isalnum() and (after.isalnum() or not before):
            unclosed.append(Tag((start, end), sign, OPENING))
        elif start < end:
            yield Tag((start, end), sign, NEITHER)
    yield from (tag._replace(side=NEITHER) for tag in unclosed)
