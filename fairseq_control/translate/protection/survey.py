"""Finding all that needs protection in one sentence."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from fairseq_control.translate.protection.markup import NEITHER, Enclosure, Tag, enclosures, tags_of
from fairseq_control.translate.protection.numbers import COMPOUND_NUMBER, HAS_SIGN, quantities
from fairseq_control.translate.protection.reading import Reading
from fairseq_control.translate.protection.spans import Span, blanked, merged
from fairseq_control.translate.protection.terms import unreadable_terms, whole_words
from fairseq_control.translate.protection.verbatim import verbatim_spans

SAMPLE = r"\{#(\d+)_*\}"  # a placeholder that names the number which the model should see for it


@dataclass(frozen=True)
class Survey:
    """The parts of a sentence that the model must not change. No two of the spans overlap."""

    reading: Reading
    terms: Sequence[Span]  # they are words of the sentence
    marks: Sequence[Span]  # tags and unknown symbols, which are not
    gaps: Sequence[Span]  # line breaks and no-break spaces
    enclosures: Sequence[Enclosure]  # the marks that belong together
    rest: str  # the text with all of these blanked
    is_upper_case: bool


def survey(reading: Reading, listed: re.Pattern[str], known: Set[str]) -> Survey:
    """Look at a sentence, for a model that can read the `known` characters."""
    text = reading.text
    verbatim = verbatim_spans(text)
    terms = [match.span() for match in listed.finditer(text)]
    escaped = [x.span() for x in re.finditer(r"[*_\[\]~]", text) if reading.spelling(*x.span()) != x[0]]
    tags = tags_of(text, [*verbatim, *(x for x in terms if "<" not in text[slice(*x)]), *escaped])
    words = [tag.span for tag in tags if _is_word(tag, text)]
    tags = [tag for tag in tags if not _is_word(tag, text)]
    # A term inside a tag is taken out with the tag, and a tag inside a term stays in the term.
    visible = blanked(text, (tag.span for tag in tags), "\1")
    verbatim = [x for x in verbatim if visible[x[0]] != "\1"]
    terms = [*verbatim, *words, *(x for x in terms if visible[slice(*x)].strip("\1"))]

    rest = blanked(visible, terms)
    is_upper_case = rest.isupper() and bool(re.search(r"[^\W\d]{2}", rest))
    unknown = {x for x in set(text) - known if not (is_upper_case and x.lower() in known)}
    terms += _quantities(visible, verbatim, unknown)
    if unreadable := unreadable_terms(visible.replace("\1", " "), unknown):
        terms += (match.span() for match in whole_words(unreadable, text).finditer(visible))
    terms = merged([*terms, *(x for span in verbatim for x in _affixes(visible, *span))])

    pairs = enclosures(tags)
    terms = merged([*terms, *_tagged_terms(text, terms, pairs)])
    outside = blanked("." * len(text), terms)
    tags = [tag for tag in tags if " " not in outside[slice(*tag.span)]]
    taken = [*terms, *(tag.span for tag in tags)]
    outside = blanked(outside, taken)
    gaps = [*(x for x in reading.gaps if outside[x[0]] == "."), *(x.span for x in tags if x.name == "br")]
    symbols = _symbols(blanked(text, taken), unknown)
    marks = sorted([*symbols, *(tag.span for tag in tags if tag.name != "br")])
    rest = blanked(text, [*taken, *symbols])
    return Survey(reading, terms, marks, merged(gaps), enclosures(tags), rest, is_upper_case)


def _is_word(tag: Tag, text: str) -> bool:
    """Whether a tag stands for something in the sentence, as an image or XLIFF's <x/> between spaces does."""
    start, end = tag.span
    is_apart = text[start - 1 : start] == " " and not text[end : end + 1].isalnum()
    return tag.side == NEITHER and (
        tag.name == "x" or (is_apart and text[start] == "<" and tag.name not in ("", "br", "hr"))
    )


def _quantities(text: str, placeholders: Sequence[Span], unknown: Set[str]) -> Iterator[Span]:
    """The numbers with a sign or an unknown unit, and the placeholders with any sign or unit."""
    if placeholders or not unknown.isdisjoint(text) or re.search(r"[-–−+±~<>=*^×≤≥≈≠]", text):
        hidden = blanked(text, placeholders, "\0")
        for start, end in quantities(text, placeholders):
            own = hidden[start:end]
            is_keycap = text[end : end + 1] == "\ufe0f"
            if not is_keycap and ("\0" in own or re.search(HAS_SIGN, own) or not unknown.isdisjoint(own)):
                yield start, end


def _affixes(text: str, start: int, end: int) -> Iterator[Span]:
    """One or two letters that are attached to a placeholder, as in v{version} and %dpx."""
    if re.fullmatch(SAMPLE, text[start:end]):
        return  # the ending of an ordinal is translated
    if before := re.search(r"(?<!\w)[A-Za-z\d]{1,2}\Z", text[max(0, start - 3) : start]):
        yield start - len(before[0]), start
    if after := re.match(r"[A-Za-z\d]{1,2}(?![A-Za-z\d])", text[end : end + 3]):
        yield end, end + len(after[0])


def _tagged_terms(text: str, terms: Sequence[Span], pairs: Sequence[Enclosure]) -> set[Span]:
    """The tags that enclose only a term or a number, with it, so that they move with it."""
    found, number = set(terms), re.compile(COMPOUND_NUMBER)
    for opening, closing in pairs:
        if opening and closing:
            inner = opening[1], closing[0]
            if inner in found or number.fullmatch(text, *inner):
                found.add((opening[0], closing[1]))
    return found


def _symbols(text: str, unknown: Set[str]) -> list[Span]:
    """The unknown symbols, and the digit that begins a keycap emoji.

    A curly apostrophe inside a word stays, and is later replaced by a straight one.
    """
    others = re.escape("".join(sorted(x for x in unknown & set(text) if not x.isalnum())))
    pattern = rf"(?:[\d#*](?=\ufe0f)|(?!(?<=\w)’\w)[{others}])+"
    return [match.span() for match in re.finditer(pattern, text)] if others else []
