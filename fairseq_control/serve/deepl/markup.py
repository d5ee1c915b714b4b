"""Translating XML and HTML: finding the runs of text, and putting their translations back.

The elements that give a document its structure end a run. Within a run, the translator sees simple numbered
tags in place of the real ones, and never sees what is to be left alone.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

from data_prep.languages.record import word_set
from fairseq_control.serve.deepl.tokens import REFERENCE, Kind, Token, escaped, tokens_of
from fairseq_control.translate.protection.masking import has_words

BLOCKS = word_set(
    "address article aside blockquote body caption dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol option p pre section select summary "
    "table tbody td textarea tfoot th thead title tr ul"
)
INLINE = word_set("abbr b bdi big br cite del em font g i ins mark mrk pc q s small span strong sub sup u")
CODE = word_set("code kbd pre samp var")  # which HTML does not translate
NO_TRANSLATION = r"""(?i)\s(?:translate\s*=\s*["']?no\b|class\s*=\s*(?:["'][^"']*?\b)?notranslate\b)"""
PLACEHOLDERS = ("x", "ph")  # XLIFF's
DOCUMENT = -1  # in place of the index of a parent
LINE_BREAK = r"<br ?/?>"
STAND_IN = rf'(</?\d+/?>|<[xy] id="\d+"/>|{LINE_BREAK})'
# Weblate sends both a string's tags and its placeholders as <x>. Two that touch the words between them are
# tags, unless those begin with a unit or a sign, as in "%dpx" and "%dx%d".
TOUCHING_PAIR = (
    r'(?<![\w>;])(<x id="(\d+)"/>)((?![a-z]{1,2}\b)[^\W\d](?:[^<>\n]*[^<>\s])?)(<x id="\d+"/>)(?!\w)'
)


@dataclass(frozen=True)
class TagRules:
    """DeepL's parameters for tags."""

    is_html: bool = False
    ignored: Set[str] = frozenset()
    splitting: Set[str] = frozenset()
    non_splitting: Set[str] = frozenset()
    detects_outline: bool = True


class Run(NamedTuple):
    """Text that is translated in one piece, and the markup that each of its tags stands for."""

    text: str
    markup: Mapping[str, str]

    def restored(self, translation: str) -> str | None:
        """A translation as well-formed markup, or None if it has lost a tag or has one out of place."""
        pieces = re.split(STAND_IN, translation) if self.markup else [translation]
        if set(pieces[1::2]) != self.markup.keys() or not _is_nested(pieces[1::2]):
            return None
        known = {"&amp;", "&lt;", "&gt;", "&quot;", *re.findall(REFERENCE, self.text)}

        def text(piece: str) -> str:
            return re.sub(REFERENCE, lambda x: x[0] if x[0] in known else f"&amp;{x[0][1:]}", escaped(piece))

        return "".join(self.markup[x] if place % 2 else text(x) for place, x in enumerate(pieces))

    def apart(self) -> list["Part"]:
        """The run cut at every tag, so that no translation can lose one."""
        pieces = re.split(STAND_IN, self.text)
        return [self.markup[x] if n % 2 else Run(x, {}) if _has_words(x) else x for n, x in enumerate(pieces)]


Part = Run | str  # a string is copied


def parts_of(text: str, rules: TagRules) -> list[Part]:
    tokens = tokens_of(text, rules.is_html)
    splits = _splitting(tokens, rules)
    parts: list[Part] = []
    for is_split, group in groupby(_units(tokens, rules), lambda unit: unit[0] in splits):
        units = list(group)
        if is_split or not any(x.kind is Kind.TEXT and _has_words(x.written) for _, x in units):
            parts.append("".join(token.written for _, token in units))
        else:
            parts.append(_run(units))
    return parts


def _splitting(tokens: Sequence[Token], rules: TagRules) -> set[int]:
    """The indices of the tags that end a run: blocks, and other elements that have no text beside them."""
    parents = list(_parents(tokens))
    # HTML may leave a block open, so text counts as beside an element only up to the nearest block tag.
    places = list(zip(parents, accumulate(x.name in BLOCKS for x in tokens), strict=True))
    has_text = {places[n] for n, x in enumerate(tokens) if x.kind is Kind.TEXT and x.written.strip()}
    found = set()
    for index, (token, place) in enumerate(zip(tokens, places, strict=True)):
        if token.kind is Kind.TEXT or (token.kind is Kind.CLOSING and token.partner is not None):
            continue
        is_inline = token.name in INLINE or (place in has_text and token.name not in BLOCKS)
        is_structure = rules.detects_outline and not is_inline and token.name not in rules.non_splitting
        if is_structure or token.name in rules.splitting:
            found.add(index)
        elif place in has_text:
            has_text.add((index, place[1]))
    for index in sorted(found):  # a pair of tags cannot span two runs
        while (index := parents[index]) != DOCUMENT and index not in found:
            found.add(index)
    return found | {partner for index in found if (partner := tokens[index].partner) is not None}


def _parents(tokens: Sequence[Token]) -> Iterator[int]:
    """For each token, the index of the opening tag of the element around it."""
    unclosed = [DOCUMENT]
    for index, token in enumerate(tokens):
        if token.kind is Kind.CLOSING and token.partner is not None:
            unclosed.pop()
        yield unclosed[-1]
        if token.kind is Kind.OPENING and token.partner is not None:
            unclosed.append(index)


def _units(tokens: Sequence[Token], rules: TagRules) -> Iterator[tuple[int, Token]]:
    """The tokens with their indices. An element that is not to be translated becomes one placeholder."""
    index = 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        if _is_ignored(token, rules):
            if token.partner is not None:
                end = token.partner + 1
            elif token.kind is Kind.OPENING:  # HTML ends it with the next block
                end = next((n for n in range(end, len(tokens)) if tokens[n].name in BLOCKS), len(tokens))
            token = Token(Kind.EMPTY, "".join(x.written for x in tokens[index:end]), PLACEHOLDERS[0])
        yield index, token
        index = end


def _is_ignored(token: Token, rules: TagRules) -> bool:
    if token.kind not in (Kind.OPENING, Kind.EMPTY):
        return False
    is_code = rules.is_html and (token.name in CODE or bool(re.search(NO_TRANSLATION, token.written)))
    return is_code or token.name in rules.ignored


def _run(units: Sequence[tuple[int, Token]]) -> Run:
    pieces: list[str] = []
    markup: dict[str, str] = {}
    tokens = dict(units)
    for index, token in units:
        if token.kind is Kind.TEXT:
            pieces.append(token.written)
            continue
        if token.partner == index - 1 and token.partner in tokens:
            markup[pieces[-1]] += token.written  # the end of an element without content
            continue
        pieces.append(
            _stand_in(index, token, is_paired=token.partner in tokens and token.partner != index + 1)
        )
        markup[pieces[-1]] = token.written

    def as_pair(match: re.Match[str]) -> str:
        opening, closing = f"<{match[2]}>", f"</{match[2]}>"
        markup[opening], markup[closing] = markup.pop(match[1]), markup.pop(match[4])
        return opening + match[3] + closing

    return Run(re.sub(TOUCHING_PAIR, as_pair, "".join(pieces)), markup)


def _stand_in(index: int, token: Token, is_paired: bool) -> str:
    """The translator takes <x/> for a word, <y/> for one if it stands like one, and <1/> for none."""
    if is_paired:
        return f"<{index}>" if token.kind is Kind.OPENING else f"</{token.partner}>"
    if re.fullmatch(LINE_BREAK, token.written) and token.kind is Kind.EMPTY:
        return token.written
    if token.kind is Kind.OTHER or token.name in INLINE:
        return f"<{index}/>"
    return f'<{"x" if token.name in PLACEHOLDERS else "y"} id="{index}"/>'


def _is_nested(tags: Sequence[str]) -> bool:
    unclosed = []
    for tag in tags:
        if re.fullmatch(r"<\d+>", tag):
            unclosed.append(f"</{tag[1:]}")
        elif tag.startswith("</") and not (unclosed and unclosed.pop() == tag):
            return False
    return not unclosed


def _has_words(text: str) -> bool:
    return has_words(re.sub(r"&(?:amp|lt|gt|quot|apos|nbsp);", "", text))
