"""Splitting XML or HTML into text and markup, each as it was written. No entity is ever expanded."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from html import escape, unescape

from data_prep.common.errors import InputError
from data_prep.languages.record import word_set

VOID = word_set("area base br col embed hr img input link meta source track wbr")
# Each alternative takes what it has read, even if its end is missing. That keeps the time linear.
MARKUP = (
    r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)"
    r"|<![A-Za-z][^\[>]*(?:\[.*?(?:\]\s*(?=>)|\Z))?>?"
    r"""|<(?P<closes>/?)(?P<name>[^\W\d][\w:.-]*)(?:[^<>=]+|=\s*(?:"[^"]*"|'[^']*')?)*>?"""
)
SCRIPT = r"(?i:<(?P<script>script|style)(?=[\s>]).*?(?:</(?P=script)\s*>|\Z))"  # it may hold any < and &
XML, HTML = re.compile(MARKUP, re.DOTALL), re.compile(f"{SCRIPT}|{MARKUP}", re.DOTALL)
REFERENCE = r"&(?:[^\W\d][\w.-]*|#\d+|#[xX][\da-fA-F]+);"


class Kind(Enum):
    TEXT = auto()
    OPENING = auto()
    CLOSING = auto()
    EMPTY = auto()  # an element that is one tag
    OTHER = auto()  # a comment, a declaration or a script


@dataclass
class Token:
    kind: Kind
    written: str
    name: str = ""
    partner: int | None = None  # the index of the element's other tag, which HTML may leave out


def tokens_of(text: str, is_html: bool) -> list[Token]:
    """The tokens, with their tags paired. Text is escaped properly, and CDATA becomes such text."""
    tokens = list(_tokens(text, is_html))
    unclosed: list[int] = []
    names: Counter[str] = Counter()  # of the unclosed tags
    for index, token in enumerate(tokens):
        if token.kind is Kind.OPENING:
            unclosed.append(index)
            names[token.name] += 1
        elif token.kind is Kind.CLOSING:
            if not is_html and not (unclosed and tokens[unclosed[-1]].name == token.name):
                raise InputError(f"the XML is not well-formed: </{token.name}> is out of place")
            while names[token.name] and token.partner is None:
                opening = tokens[start := unclosed.pop()]
                names[opening.name] -= 1
                if opening.name == token.name:
                    opening.partner, token.partner = index, start
    if unclosed and not is_html:
        raise InputError(f"the XML is not well-formed: <{tokens[unclosed[-1]].name}> is not closed")
    return tokens


def escaped(text: str) -> str:
    """The text with each <, > and & escaped, except where an & begins a reference already."""
    return re.sub(f"({REFERENCE})|[<>&]", lambda match: match[1] or escape(match[0]), text)


def _tokens(text: str, is_html: bool) -> Iterator[Token]:
    done = 0
    for match in (HTML if is_html else XML).finditer(text):
        if not match[0].endswith(">"):
            continue  # as in "a<b", which is text
        if done < match.start():
            yield _text(text[done : match.start()], is_html)
        done, name = match.end(), match["name"] or ""
        name = name.lower() if is_html else name
        if match["data"] is not None and not is_html:
            yield Token(Kind.TEXT, escape(match["data"], quote=False))
        elif not name:
            yield Token(Kind.OTHER, match[0])
        elif match["closes"]:
            yield Token(Kind.CLOSING, match[0], name)
        else:
            is_empty = match[0].endswith("/>") or (is_html and name in VOID)
            yield Token(Kind.EMPTY if is_empty else Kind.OPENING, match[0], name)
    if done < len(text):
        yield _text(text[done:], is_html)


def _text(written: str, is_html: bool) -> Token:
    if is_html:  # which lets some references, such as &copy, go without their semicolon
        written = re.sub(r"&#?\w{1,30}(?![\w;])", lambda match: unescape(match[0]), written)
    return Token(Kind.TEXT, escaped(written))
