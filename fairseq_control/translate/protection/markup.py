"""Finding the tags of HTML, subtitles, BBCode and Markdown, and which of them belong together."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fairseq_control.translate.protection.marks import TAG
from fairseq_control.translate.protection.spans import Span, blanked, covered

LINK_END = r"\](?:\((?:[^()]|\([^()]*\))*\)|\[[\w -]*\])"
LINK = rf"(!?\[)[^\[\]]+({LINK_END})"
EMPHASIS = r"\*+|(?<!\w)_+|(?<!_)_+(?!\w)|~~"
# Signs that are no emphasis: one that stands as a word, and asterisks that hide letters, as in f*** and sh*t.
LITERAL_SIGNS = (
    r"""(?<=[\s(\["'“])(?:\*+|_+)(?=[\s)\]"'”.,;:!?])"""
    r"|(?<![\w*'’])(?:[^\W\d_]+(?:\*+[^\W\d_]+)+|[^\W\d_]\*+|[^\W\d_]{2,3}\*{3,})"
)
FOOTNOTE = r"(?<=\S)<sup>[^<>\s]{1,12}</sup>"
BBCODE = r"\[(/?)([A-Za-z]+)(=[^\[\]]*)?\]"
BBCODE_STYLES = ("b", "i", "u", "s", "url", "color", "size", "font", "quote", "spoiler", "center")
ACCESS_KEY = r"(?<!\S)&(?=[^\W\d_])"  # of a menu item, as in "&Open"
INNER_ACCESS_KEY = r"(?<![\w=?/])([^\W\d_]+)&([^\W\d_]+)(?![\w=])"  # as in "E&xit"
JOINED_WORDS = r"(?i)drag&drop|(?:copy|cut)&paste|plug&play|point&click|(?:find|search)&replace|rock&roll"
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
    tags = [_tag(x) for x in re.finditer(f"{FOOTNOTE}|{TAG}", text)] if "<" in text or "{" in text else []
    if "]" in text:
        tags += _bbcode(blanked(text, (tag.span for tag in tags), "\0"))
    text = blanked(text, (tag.span for tag in tags), "\0")
    links = re.finditer(LINK, text) if "]" in text else ()
    tags += [Tag(x.span(group), "[", side) for x in links for group, side in ((1, OPENING), (2, CLOSING))]
    if "&" in text:
        tags += (Tag((place, place + 1), "&", NEITHER) for place in _access_keys(text))
    if any(x in text for x in "*_~"):
        text = blanked(text, (tag.span for tag in tags), "\0")
        literal = covered(match.span() for match in re.finditer(LITERAL_SIGNS, text))
        tags += (tag for tag in _emphasis(text) if tag.side != NEITHER or tag.span[0] not in literal)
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


def is_access_key(before: str, after: str, text: str) -> bool:
    """Whether an & between these letters marks a key, and does not join words as in AT&T and drag&drop."""
    word = before + after
    if re.fullmatch(JOINED_WORDS, f"{before}&{after}"):
        return False
    is_sentence = bool(re.search(r"(?<!\.)[.!?]\s*\Z", text))
    if word.isupper():
        return len(word) > 3 and not is_sentence
    joins_letters = len(word) == 2 and not re.search("[aeiou]", word.lower())
    joins_words = is_sentence and (before.islower() or min(len(before), len(after)) > 3)
    return after.islower() and not (joins_letters or joins_words)


def _tag(match: re.Match[str]) -> Tag:
    if switch := re.fullmatch(r"\{\\([ibus])([01])\}", match[0]):
        return Tag(match.span(), switch[1], OPENING if switch[2] == "1" else CLOSING)
    named = re.match(r"<(/?)([A-Za-z][\w:-]*|\d+(?=>))", match[0])
    name = named[2].lower() if named else ""
    if not named or name in VOID or match[0].endswith("/>") or re.fullmatch("<sup>.+", match[0]):
        return Tag(match.span(), name, NEITHER)
    return Tag(match.span(), name, CLOSING if named[1] else OPENING)


def _bbcode(text: str) -> Iterator[Tag]:
    """BBCode's tags. A word in brackets is one if it is closed, or is a style that touches what it opens."""
    matches = list(re.finditer(BBCODE, text))
    closed = {match[2].lower() for match in matches if match[1]}
    for match in matches:
        name, after = match[2].lower(), text[match.end() : match.end() + 1]
        opens = after.isalnum() or (after == "[" and bool(re.compile(BBCODE).match(text, match.end())))
        if name in closed or (name in BBCODE_STYLES and (match[3] or opens)):
            yield Tag(match.span(), f"[{name}]", CLOSING if match[1] else OPENING)


def _access_keys(text: str) -> Iterator[int]:
    yield from (match.start() for match in re.finditer(ACCESS_KEY, text))
    match = re.search(INNER_ACCESS_KEY, text) if text.count("&") == 1 else None
    if match and is_access_key(match[1], match[2], text):
        yield match.end(1)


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
