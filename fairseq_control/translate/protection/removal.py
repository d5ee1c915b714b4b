"""Writing a sentence with substitutes for its terms, and without its marks."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from fairseq_control.translate.protection.marks import (
    FOR_SPACE,
    FOR_SPACE_AFTER_NUMBER,
    Mark,
    marks_at,
    without_marks,
)
from fairseq_control.translate.protection.markup import Enclosure
from fairseq_control.translate.protection.pairs import Pair
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.spans import Span, between, blanked, interleaved
from fairseq_control.translate.protection.survey import Survey
from fairseq_control.translate.protection.verbatim import is_unspaced

MAX_PAIRS = 16  # of tags in a sentence: each costs two passes of the model


def masked(found: Survey, words: Mapping[Span, str]) -> MaskedSource:
    """The sentence with `words` for its terms. A term that has no word is taken out like a mark."""
    text, spelling = found.reading.text, found.reading.spelling
    marks = sorted([*found.marks, *(span for span in found.terms if span not in words)])
    rest = blanked(text, [*marks, *found.gaps])
    is_crowded = len(found.enclosures) > MAX_PAIRS
    enclosures = [] if is_crowded else [x for x in found.enclosures if _has_content(x, rest, words)]
    marks, enclosures = _joined(text, marks, enclosures[::-1])
    tags = {tag for pair in enclosures for tag in pair}

    # In `marked`, the terms are substituted and each mark is one character.
    inserts = {span: _apart(word, rest, *span) for span, word in words.items()}
    inserts |= dict.fromkeys(marks, "\0") | dict.fromkeys(found.gaps, "\0 ")
    spans = sorted(inserts)
    pieces = between(text, spans)
    marked = interleaved(pieces, (inserts[span] for span in spans))
    ends = accumulate(len(piece) + len(inserts[span]) for piece, span in zip(pieces, spans, strict=False))
    starts = {x: end - len(inserts[x]) for x, end in zip(spans, ends, strict=True) if x not in words}
    cuts = [(start, start + 1) for start in starts.values()]
    taken = dict(zip(starts, marks_at(marked, cuts, [spelling(*span) for span in starts]), strict=True))
    for span in found.gaps:
        is_after_number = marked[starts[span] - 1].isdigit() and spelling(*span).startswith("&")
        taken[span] = Mark(
            spelling(*span), taken[span].place, FOR_SPACE_AFTER_NUMBER if is_after_number else FOR_SPACE
        )
    for span in tags & starts.keys():  # a tag inside a word, as in <u>S</u>ave, does not split it
        if span and text[span[0] - 1 : span[0]].isalpha() and text[span[1] : span[1] + 1].islower():
            marked = f"{marked[: starts[span]]}\1{marked[starts[span] + 1 :]}"
    bare = without_marks(marked, [x for x in cuts if marked[x[0]] == "\0"]).replace("\1", "")

    return MaskedSource(
        bare,
        [(words[span], spelling(*span)) for span in sorted(words)],
        [mark for span, mark in taken.items() if span not in tags],
        _pairs(found, enclosures, taken, bare),
        problems=(f"a sentence has more than {MAX_PAIRS} pairs of tags, which were placed by position",)
        * is_crowded,
    )


def _has_content(pair: Enclosure, rest: str, words: Mapping[Span, str]) -> bool:
    start, end = _inner(pair, len(rest))
    return any(map(str.isalnum, rest[start:end])) or any(start <= x < end for x, _ in words)


def _inner(pair: Enclosure, size: int) -> Span:
    return pair.opening[1] if pair.opening else 0, pair.closing[0] if pair.closing else size


def _joined(
    text: str, marks: Sequence[Span], pairs: Sequence[Enclosure]
) -> tuple[list[Span], list[Enclosure]]:
    """Join marks that touch. Those just inside a pair's tag, as in "😀</b>", become part of that tag."""
    openings, closings = {x.opening for x in pairs}, {x.closing for x in pairs}
    tags = openings | closings
    runs: list[list[Span]] = []
    for span in marks:
        last = runs[-1] if runs else None
        is_next = last and not text[last[-1][1] : span[0]].strip()
        if (
            last
            and is_next
            and span not in tags
            and (last[0] in openings or (last[-1] not in tags and last[-1][1] == span[0]))
        ) or (last and is_next and span in closings and tags.isdisjoint(last)):
            last.append(span)
        else:
            runs.append([span])
    run_of: dict[Span | None, Span] = {span: (run[0][0], run[-1][1]) for run in runs for span in run}
    return [run_of[run[0]] for run in runs], [Enclosure(*map(run_of.get, pair)) for pair in pairs]


def _apart(word: str, text: str, start: int, end: int) -> str:
    """A substitute with a space wherever it would run into a word. A number keeps its ending, as in 1st."""
    before, after = _is_in_word(text[start - 1 : start]), _is_in_word(text[end : end + 1])
    has_ending = (
        word.isdigit() and text[end : end + 1].isalpha() and not text[end : end + 3].ljust(3).isalpha()
    )
    return " " * before + word + " " * (after and not has_ending)


def _pairs(
    found: Survey, enclosures: Sequence[Enclosure], taken: Mapping[Span, Mark], bare: str
) -> list[Pair]:
    """The pairs of tags with the characters of `bare` that they enclose, outermost first."""
    text, spelling = found.reading.text, found.reading.spelling
    visible = [place for place, character in enumerate(bare) if character != " "] if enclosures else []
    inner = [_inner(pair, len(text)) for pair in enclosures]
    pairs = []
    for index, ((opening, closing), (start, end)) in enumerate(zip(enclosures, inner, strict=True)):
        first = round(taken[opening].place * len(visible)) if opening else 0
        last = round(taken[closing].place * len(visible)) if closing else len(visible)
        # The translation has its own spaces, except beside a symbol that has joined a tag.
        before = (
            spelling(*opening) + " " * (opening not in found.marks and text[start] == " ") if opening else ""
        )
        after = (
            " " * (closing not in found.marks and text[end - 1] == " ") + spelling(*closing)
            if closing
            else ""
        )
        around = [i for i, (a, b) in enumerate(inner[:index]) if a <= start and end <= b]
        span = _whole_words(bare, visible[first], visible[last - 1] + 1)
        pairs.append(Pair(before, after, *span, max(around, default=None)))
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
