"""Finding all that needs protection in one sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from fairseq_control.translate.protection.markup import (
    CLOSING,
    LITERAL_SIGNS,
    NEITHER,
    OPENING,
    Enclosure,
    Tag,
    enclosures,
    tags_of,
)
from fairseq_control.translate.protection.numbers import COMPOUND_NUMBER, signed_quantities
from fairseq_control.translate.protection.reading import Reading
from fairseq_control.translate.protection.spans import Span, blanked, covered, merged
from fairseq_control.translate.protection.terms import unreadable_terms
from fairseq_control.translate.protection.verbatim import verbatim_spans

# A placeholder that names the number which the model should see for it. With a colon, it keeps its order.
SAMPLE = r"\{:?#(\d+)_*\}"
# The tags that style words, or name a voice. The partner of a single one is likely in another sentence.
STYLE_TAG = r"<(?:/|(?:[abiuscv]|em|strong|span|font|mark|small|\d+)\b|[^=]*=)"
HIDDEN = "\1"  # hides a character from the patterns, being neither a letter, a sign nor a space


class Survey(NamedTuple):
    """The parts of a sentence that the model must not change. Terms, marks and gaps do not overlap."""

    reading: Reading
    terms: Sequence[Span]  # they are words of the sentence
    untagged: Mapping[Span, Span]  # for each term that includes its tags, the part between them
    marks: Sequence[Span]  # tags and unknown symbols, which are not words
    access_keys: Sequence[Span]  # the marks that go before a letter
    gaps: Sequence[Span]  # line breaks and no-break spaces
    enclosures: Sequence[Enclosure]  # the marks that belong together
    rest: str  # the text with all of these hidden
    is_upper_case: bool


def survey(reading: Reading, listed: re.Pattern[str], known: Set[str]) -> Survey:
    """Look at a sentence, for a model that can read the `known` characters."""
    text = reading.text
    verbatim, terms = verbatim_spans(text), [match.span() for match in listed.finditer(text)]
    escaped = [x.span() for x in re.finditer(r"[*_\[\]~]", text) if reading.spelling(*x.span()) != x[0]]
    tags = tags_of(text, [*verbatim, *terms, *escaped])

    # What lies inside a tag, such as a link's address, is taken out with the tag.
    visible = blanked(text, (tag.span for tag in tags), HIDDEN)
    verbatim = [span for span in verbatim if visible[span[0]] != HIDDEN]
    terms = [*verbatim, *(span for span in terms if visible[span[0]] != HIDDEN)]
    words = blanked(visible, terms)
    is_upper_case = words.isupper() and bool(re.search(r"[^\W\d]{2}", words))
    unknown = {x for x in set(text) - known if not (is_upper_case and x.lower() in known)}
    word_tags = set(_word_tags(tags, reading))
    terms += (tag.span for tag in word_tags)
    tags = [tag for tag in tags if tag not in word_tags]
    if "*" in text or "_" in text:
        terms += (match.span() for match in re.finditer(LITERAL_SIGNS, visible))
    terms += (affix for span in verbatim for affix in _affixes(visible, *span))
    terms += signed_quantities(visible, verbatim, unknown)
    terms += unreadable_terms(visible.replace(HIDDEN, " "), unknown)
    untagged = _tagged_terms(text, merged(terms), enclosures(tags))
    terms = merged([*terms, *untagged])

    in_terms = covered(terms)
    tags = [tag for tag in tags if tag.span[0] not in in_terms]
    rest = blanked(text, [*terms, *(tag.span for tag in tags)], HIDDEN)
    gaps = [span for span in reading.gaps if rest[span[0]] != HIDDEN]
    gaps += (tag.span for tag in tags if tag.name == "br")
    marks = [*_symbols(blanked(text, [*terms, *(x.span for x in tags)]), unknown)]
    marks += (tag.span for tag in tags if tag.name != "br")
    rest = blanked(rest, [*marks, *gaps], HIDDEN)
    keys = [tag.span for tag in tags if tag.name == "&"]
    return Survey(
        reading, terms, untagged, sorted(marks), keys, merged(gaps), enclosures(tags), rest, is_upper_case
    )


def _word_tags(tags: Sequence[Tag], reading: Reading) -> Iterator[Tag]:
    """The single tags that stand for a word: XLIFF's <x/>, an image between words, <Enter> or &lt;div&gt;."""
    text, sides = reading.text, {(tag.name, tag.side) for tag in tags}
    for tag in tags:
        start, end = tag.span
        if text[start] != "<" or not tag.name or {(tag.name, OPENING), (tag.name, CLOSING)} <= sides:
            continue
        before, after = text[start - 1 : start], text[end : end + 2]
        if before:
            is_apart = before in " (\"'“+" and not after[:1].isalnum()
        else:
            is_apart = tag.side != NEITHER and (after[:1] == "+" or (after[:1] == " " and after.islower()))
        if reading.spelling(start, start + 1) != "<":
            may_be_word = True
        elif tag.side == NEITHER:
            may_be_word = tag.name not in ("br", "hr")
        else:
            may_be_word = not re.match(STYLE_TAG, text[start:end])
        if (is_apart and may_be_word) or (tag.name, tag.side) == ("x", NEITHER):
            yield tag


def _affixes(text: str, start: int, end: int) -> Iterator[Span]:
    """One or two letters that are attached to a placeholder, as in v{version} and %dpx."""
    if re.fullmatch(SAMPLE, text[start:end]):
        return  # the ending of an ordinal is translated
    if before := re.search(r"(?<!\w)[A-Za-z\d]{1,2}\Z", text[max(0, start - 3) : start]):
        yield start - len(before[0]), start
    if after := re.match(r"[A-Za-z\d]{1,2}(?![A-Za-z\d])", text[end : end + 3]):
        yield end, end + len(after[0])


def _tagged_terms(text: str, terms: Sequence[Span], pairs: Sequence[Enclosure]) -> dict[Span, Span]:
    """The pairs of tags that enclose only a term or a number, and so move with it, each with that span."""
    bare, number = set(terms), re.compile(COMPOUND_NUMBER)
    found: dict[Span, Span] = {}
    for opening, closing in pairs:
        if opening and closing:
            inner = opening[1], closing[0]
            if inner in found or inner in bare or number.fullmatch(text, *inner):
                found[opening[0], closing[1]] = found.get(inner, inner)
    return found


def _symbols(text: str, unknown: Set[str]) -> list[Span]:
    """The unknown symbols, and the digit that begins a keycap emoji.

    A curly apostrophe inside a word stays, and is later replaced by a straight one.
    """
    others = re.escape("".join(sorted(x for x in unknown & set(text) if not x.isalnum())))
    pattern = rf"(?:[\d#*](?=\ufe0f)|(?!(?<=\w)’\w)[{others}])+"
    return [match.span() for match in re.finditer(pattern, text)] if others else []
