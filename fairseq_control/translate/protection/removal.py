"""Writing a sentence with substitutes for its terms, and without its marks."""

import re
from collections.abc import Mapping, Sequence, Set
from itertools import accumulate

from fairseq_control.translate.protection.marks import (
    AFTER_PUNCTUATION,
    AFTER_WORD,
    BEFORE_LETTER,
    FOR_SPACE,
    FOR_SPACE_AFTER_NUMBER,
    Mark,
    marks_at,
)
from fairseq_control.translate.protection.markup import Enclosure
from fairseq_control.translate.protection.pairs import Pair
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.spans import Span, between, blanked, interleaved
from fairseq_control.translate.protection.survey import Survey
from fairseq_control.translate.protection.verbatim import is_unspaced

MAX_PAIRS = 16  # of tags in a sentence: each costs two passes of the model
TOO_MANY_PAIRS = f"a sentence has more than {MAX_PAIRS} pairs of tags, so they were placed by position"


def masked(found: Survey, words: Mapping[Span, str]) -> MaskedSource:
    """The sentence with `words` for its terms. A term that has no word is taken out like a mark."""
    text, spelling = found.reading.text, found.reading.spelling
    marks = sorted([*found.marks, *(span for span in found.terms if span not in words)])
    is_crowded = len(found.enclosures) > MAX_PAIRS
    content = blanked(blanked(text, [*marks, *found.gaps]), words, "a")
    filled = [] if is_crowded else [x for x in found.enclosures if re.search(r"[^\W_]", content[_inner(x)])]
    marks, enclosures = _joined(text, marks, filled[::-1])
    tags = {tag for pair in enclosures for tag in pair if tag}

    # Each mark becomes one character at first, which gives its place among the words that the model sees.
    inserts = {span: _apart(word, content, *span) for span, word in words.items()}
    inserts |= dict.fromkeys(marks, "\0") | dict.fromkeys(found.gaps, "\0 ")
    spans = sorted(inserts)
    pieces = between(text, spans)
    marked = interleaved(pieces, (inserts[span] for span in spans))
    ends = accumulate(len(piece) + len(inserts[span]) for piece, span in zip(pieces, spans, strict=False))
    starts = {x: end - len(inserts[x]) for x, end in zip(spans, ends, strict=True) if x not in words}
    cuts = [(start, start + 1) for start in starts.values()]
    taken = dict(zip(starts, marks_at(marked, cuts, [spelling(*span) for span in starts]), strict=True))
    for span in found.gaps:
        joins_unit = marked[starts[span] - 1].isdigit() and spelling(*span).startswith("&")
        positions = FOR_SPACE_AFTER_NUMBER if joins_unit else FOR_SPACE
        taken[span] = Mark(spelling(*span), taken[span].place, positions)
    for span in taken.keys() & set(found.terms):
        taken[span] = _spaced(taken[span], text, *span)
    keys = taken.keys() & set(found.access_keys)
    for span in keys:
        taken[span] = Mark(spelling(*span), taken[span].place, BEFORE_LETTER, text[span[1]])
    bare = _without(marked, cuts, {starts[span] for span in tags | keys})

    return MaskedSource(
        bare,
        substitutes=[(words[span], spelling(*span)) for span in sorted(words)],
        loose_marks=[mark for span, mark in taken.items() if span not in tags],
        pairs=_pairs(found, enclosures, taken, bare),
        problems=(TOO_MANY_PAIRS,) if is_crowded else (),
    )


def _inner(pair: Enclosure) -> slice:
    return slice(pair.opening and pair.opening[1], pair.closing and pair.closing[0])


def _joined(
    text: str, marks: Sequence[Span], pairs: Sequence[Enclosure]
) -> tuple[list[Span], list[Enclosure]]:
    """Join marks that touch. Those just inside a pair's tag, as in "😀</b>", become part of that tag."""
    openings, closings = {x.opening for x in pairs}, {x.closing for x in pairs}
    tags = openings | closings

    def continues(run: list[Span], mark: Span) -> bool:
        gap = text[run[-1][1] : mark[0]]
        if gap.strip():
            return False
        if mark in tags:
            return mark in closings and tags.isdisjoint(run)
        return run[0] in openings or (not gap and run[-1] not in closings)

    runs: list[list[Span]] = []
    for mark in marks:
        if runs and continues(runs[-1], mark):
            runs[-1].append(mark)
        else:
            runs.append([mark])
    run_of: dict[Span | None, Span] = {span: (run[0][0], run[-1][1]) for run in runs for span in run}
    return [run_of[run[0]] for run in runs], [Enclosure(*map(run_of.get, pair)) for pair in pairs]


def _apart(word: str, text: str, start: int, end: int) -> str:
    """A substitute with a space wherever it would run into a word. A number keeps its ending, as in 1st."""
    has_ending = word.isdigit() and re.match(r"[A-Za-z]{1,2}\b", text[end : end + 3])
    before, after = _is_in_word(text[start - 1 : start]), _is_in_word(text[end : end + 1])
    return " " * before + word + " " * (after and not has_ending)


def _spaced(term: Mark, text: str, start: int, end: int) -> Mark:
    """A term that was taken out, with a space to part it from the word that it is put beside."""
    if term.text != term.text.strip() or any(map(is_unspaced, text[start - 1 : start] + text[end : end + 1])):
        return term
    is_after = term.positions in (AFTER_WORD, AFTER_PUNCTUATION)
    return term._replace(text=" " + term.text if is_after else term.text + " ")


def _without(text: str, cuts: Sequence[Span], tags: Set[int]) -> str:
    """The text without the cuts. A space replaces one between two words, but not a tag as in <u>S</u>ave."""
    kept, last = [], ""
    for (start, _), piece in zip([(0, 0), *cuts], between(text, cuts), strict=True):
        before, after = text[start - 1 : start], piece[:1]
        is_in_word = (
            start in tags and before.isalpha() and (after.islower() or (before.isupper() and after.isupper()))
        )
        kept.append(" " * (_is_in_word(last) and _is_in_word(after) and not is_in_word) + piece)
        last = piece[-1:] or last
    return " ".join("".join(kept).split())


def _pairs(
    found: Survey, enclosures: Sequence[Enclosure], taken: Mapping[Span, Mark], bare: str
) -> list[Pair]:
    """The pairs of tags with the words of `bare` that they enclose, outermost first."""
    text, spelling = found.reading.text, found.reading.spelling
    visible = [place for place, character in enumerate(bare) if character != " "]
    inner = [range(len(text))[_inner(pair)] for pair in enclosures]
    pairs = []
    for index, ((opening, closing), own) in enumerate(zip(enclosures, inner, strict=True)):
        before, after, first, last = "", "", 0, len(visible)
        # The translation has its own spaces, except beside a symbol that has joined a tag.
        if opening:
            before = spelling(*opening) + " " * (opening not in found.marks and text[own[0]] == " ")
            first = round(taken[opening].place * len(visible))
        if closing:
            after = " " * (closing not in found.marks and text[own[-1]] == " ") + spelling(*closing)
            last = round(taken[closing].place * len(visible))
        around = [outer for outer in range(index) if own[0] in inner[outer]]
        span = _whole_words(bare, visible[first], visible[last - 1] + 1)
        pairs.append(Pair(before, after, *span, parent=max(around, default=None)))
    return pairs


def _whole_words(text: str, start: int, end: int) -> Span:
    """Widen a span that begins or ends inside a word."""
    while start and _is_in_word(text[start - 1]) and _is_in_word(text[start]):
        start -= 1
    while _is_in_word(text[end - 1]) and _is_in_word(text[end : end + 1]):
        end += 1
    return start, end


def _is_in_word(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)
