"""The markup inside a turn's text, and where it goes in the translation.

A pair of tags around words goes to the translator, which puts it on the matching words. Every format's pairs
are sent as numbered XML tags, so the translator need know no subtitle format. Other markup, such as the times
of karaoke, keeps its order and its relative place.

Places count the characters that are not white space, so they stay valid when a text is broken into lines.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fairseq_control.translate.protection.spans import between, interleaved, visible_size

STAND_IN = re.compile(r"</?m\d{1,4}>")
HTML_TAG = re.compile(r"<(/?)([A-Za-z]+)")
# A SubStation tag that sets one style, or resets it: italic, bold, underline, strike-out or colour.
STYLE_TAG = re.compile(r"\{\\([ibus]|1?c)(\d*|&H[0-9A-Fa-f]+&?)\}")
INSIDE_WORD = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]{2}")  # two letters of scripts that use spaces
WORD_START, WORD_END = re.compile(r"(?<!\S)\S"), re.compile(r"\w(?![\w'’-])|\S(?!\S)")


class Tag(NamedTuple):
    text: str
    place: int  # how many characters come before it
    leans_right: bool  # whether it goes with the character after it, and not with the one before


class Pair(NamedTuple):
    """Two tags, and the places of the text between them."""

    opening: str
    closing: str
    start: int
    end: int


def take_tags(text: str, markup: re.Pattern[str], unescaped: Callable[[str], str]) -> tuple[str, list[Tag]]:
    """What a text shows, with single spaces, and its tags."""
    pieces = list(map(unescaped, markup.split(text)))
    shown, tags, offset = "".join(pieces), [], 0
    for piece, tag in zip(pieces, markup.findall(text), strict=False):
        offset += len(piece)
        is_after_word, is_before_word = bool(shown[:offset][-1:].strip()), bool(shown[offset:][:1].strip())
        tags.append(Tag(tag, visible_size(shown[:offset]), is_before_word and not is_after_word))
    return " ".join(shown.split()), tags


def partners(tags: Sequence[str]) -> dict[int, int]:
    """For the index of each opening tag, that of the tag that closes it. The pairs are well nested."""
    found: dict[int, int] = {}
    unclosed: list[tuple[str, int]] = []
    for index, tag in enumerate(tags):
        if html := HTML_TAG.match(tag):
            name, closes = html[2].lower(), bool(html[1])
        elif style := STYLE_TAG.fullmatch(tag):
            name, closes = style[1].lstrip("1"), style[2] in ("", "0")
        else:
            continue
        if not closes:
            unclosed.append((name, index))
        elif unclosed and unclosed[-1][0] == name:
            found[unclosed.pop()[1]] = index
    return dict(sorted(found.items()))


def pairs_in(text: str, tags: Sequence[Tag]) -> list[Pair]:
    """The tags as pairs, outer ones first. There are none unless all tags are pairs around whole words."""
    pairs = [
        Pair(tags[first].text, tags[last].text, tags[first].place, tags[last].place)
        for first, last in partners([tag.text for tag in tags]).items()
    ]
    offsets = _offsets(text)
    splits_a_word = any(
        0 < tag.place < len(offsets) and INSIDE_WORD.fullmatch(text[offsets[tag.place] - 1 :][:2])
        for tag in tags
    )
    is_regular = 2 * len(pairs) == len(tags) and all(pair.start < pair.end for pair in pairs)
    return pairs if is_regular and not splits_a_word else []


def with_stand_ins(text: str, pairs: Sequence[Pair]) -> str:
    """The text for the translator, with a numbered tag for each pair."""
    numbered = [x._replace(opening=f"<m{n}>", closing=f"</m{n}>") for n, x in enumerate(pairs)]
    return with_tags(text, tags_of(numbered, 0, visible_size(text)), str)


def without_stand_ins(translation: str, pairs: Sequence[Pair]) -> tuple[str, list[Pair]]:
    """The translation's text, and the pairs that came back around some of it, in their new places."""
    if not pairs:
        return " ".join(translation.split()), []
    text, tags = take_tags(translation, STAND_IN, str)
    found = []
    for first, last in partners([tag.text for tag in tags]).items():
        number, start, end = int(tags[first].text[2:-1]), tags[first].place, tags[last].place
        if number < len(pairs) and start < end:
            found.append(pairs[number]._replace(start=start, end=end))
    return text, found


def tags_of(pairs: Sequence[Pair], start: int, end: int) -> list[Tag]:
    """The tags for the part of a text between two places. A pair that goes beyond it is cut at its edge."""
    inside = [pair for pair in pairs if pair.start < end and pair.end > start]
    return [Tag(x.opening, max(x.start, start) - start, True) for x in inside] + [
        Tag(x.closing, min(x.end, end) - start, False) for x in reversed(inside)
    ]


def moved(tags: Sequence[Tag], source: str, translation: str) -> list[Tag]:
    """The tags in their order, each at the edge of a word near the same relative place of the translation."""
    total, source_total = visible_size(translation), max(1, visible_size(source))
    places = {offset: place for place, offset in enumerate(_offsets(translation))}
    starts = [places[match.start()] for match in WORD_START.finditer(translation)]
    ends = [places[match.start()] + 1 for match in WORD_END.finditer(translation)]
    found, last = [], (0, False)
    for tag in tags:
        ideal, leans_right = tag.place * total / source_total, tag.leans_right or not tag.place
        nearest = min((abs(x - ideal), x) for x in (starts if leans_right else ends) or [0])[1]
        last = max(last, (nearest, leans_right))
        found.append(Tag(tag.text, *last))
    return found


def with_tags(text: str, tags: Iterable[Tag], escaped: Callable[[str], str]) -> str:
    """Insert the tags into a text. The pieces between them are escaped, so no tag can split an entity."""
    offsets = _offsets(text)
    inserted: dict[int, str] = defaultdict(str)
    for tag in sorted(tags, key=lambda tag: (tag.place, tag.leans_right)):
        if tag.leans_right and tag.place < len(offsets):
            inserted[offsets[tag.place]] += tag.text
        else:
            inserted[offsets[tag.place - 1] + 1 if tag.place else 0] += tag.text
    return interleaved(map(escaped, between(text, [(x, x) for x in inserted])), inserted.values())


def _offsets(text: str) -> list[int]:
    """The offset of the character at each place."""
    return [offset for offset, character in enumerate(text) if not character.isspace()]
