"""Shortening a sentence by the patterns of its language."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from data_prep.languages import Language
from fairseq_control.translate.facts import words_in_order

# What an edit costs, in the unit of a log-probability.
WORDING, FILLER, DETAIL = 0.2, 1.0, 3.0
MAX_EDITS = 8  # that are considered for one sentence, which bounds the number of their combinations
MAX_COST = 2 * DETAIL + 2 * FILLER  # of one combination
MIN_WORDS_AROUND_DETAIL = 5  # in a shorter clause, the detail is likely to be the point
QUOTATION = r'["“„«][^"“”«»]*["”“»]'
CLAUSE_END = re.compile(r"[,;:]")


class Edit(NamedTuple):
    """A replacement for one span of a sentence."""

    start: int
    end: int
    replacement: str
    cost: float

    @property
    def saving(self) -> int:
        return self.end - self.start - len(self.replacement)


def shorter_wordings(text: str, language: Language, kept: Iterable[str] = ()) -> list[Edit]:
    """The edits that keep the whole meaning, and touch no quotation and none of the terms in `kept`."""
    return _apart(_matches(text, language.shortenings.wordings, WORDING), text, kept)


def shortenings(text: str, language: Language, kept: Iterable[str] = ()) -> list[Edit]:
    """The shorter wordings, and the omissions that leave the sentence true."""
    wordings, fillers, details = language.shortenings
    edits = [
        *(x for x in _matches(text, fillers, FILLER) if not language.negations(_around(text, x)[0])),
        *(x for x in _matches(text, details, DETAIL) if is_plain_statement(text, x, language)),
        *_matches(text, wordings, WORDING),
    ]
    return _apart(edits, text, kept)


def combined(edits: Sequence[Edit]) -> Iterator[tuple[Edit, ...]]:
    """Every choice of one or more edits that does not lose too much."""
    for count in range(1, len(edits) + 1):
        yield from (x for x in combinations(edits, count) if sum(edit.cost for edit in x) <= MAX_COST)


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that do not overlap."""
    is_capitalised = text[:1].isupper()
    for start, end, replacement, _ in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text[:1].upper() + text[1:] if is_capitalised else text


def _matches(text: str, patterns: Mapping[str, str], cost: float) -> Iterator[Edit]:
    lowered = text[:1].lower()[:1] + text[1:]
    for pattern, replacement in patterns.items():
        for match in re.finditer(pattern, lowered):
            span = match.span(match.re.groupindex.get("only", 0))
            if (edit := Edit(*span, match.expand(replacement), cost)).saving > 0:
                yield edit


def _apart(edits: Iterable[Edit], text: str, kept: Iterable[str]) -> list[Edit]:
    """The edits that overlap no quotation, no kept term and no edit that saves more."""
    taken = [x.span() for pattern in (QUOTATION, *map(re.escape, kept)) for x in re.finditer(pattern, text)]
    chosen: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: -edit.saving):
        if len(chosen) < MAX_EDITS and not any(start < edit.end and edit.start < end for start, end in taken):
            chosen.append(edit)
            taken.append((edit.start, edit.end))
    return chosen


def _around(text: str, edit: Edit) -> tuple[str, str]:
    """The rest of the edit's clause, before it and after it."""
    before = "" if CLAUSE_END.match(text, edit.start) else CLAUSE_END.split(text[: edit.start])[-1]
    return before, CLAUSE_END.split(text[edit.end :])[0]


def is_plain_statement(text: str, edit: Edit, language: Language) -> bool:
    """Whether the rest follows from the whole, as it may not in a negation, a condition or a question."""
    before, after = _around(text, edit)
    clause = f"{before} {after}"
    return (
        len(words_in_order(clause)) >= MIN_WORDS_AROUND_DETAIL
        and language.qualifiers is not None
        and language.qualifiers.isdisjoint(words_in_order(before))
        and not language.negations(clause)
        and set(language.question_marks or "").isdisjoint(text)
    )
