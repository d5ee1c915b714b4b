"""Counts of identical outputs in two styles and, in English, of five kinds of change.

The kinds of change are those of table 4 in Niu and Carpuat (2020).
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from data_prep.languages import language
from fairseq_control.evaluation.bootstrap import Json, number, ratio
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_lang
from fairseq_control.evaluation.measures.contractions import count_contractions, count_possessives, normalise

_FILLER = re.compile(r"\W*(?:(?:so|and|but)(?![\w-])|well\s*[,.…!])")
_QUOTE = re.compile(r'["“”„«»]')
_OF = re.compile(r"\bof\b")
_OPENING = r"\W*(?:(?:so|and|but|well)\W+)?"
_INVERTED = re.compile(
    rf"{_OPENING}(?:am|can't|won't|cannot|can|will|shall|may"
    r"|(?:is|are|was|were|do|does|did|has|have|had|could|would|should|must|might)(?:n't)?)\b"
)
_OPEN_QUESTION = re.compile(rf"{_OPENING}(?:what|who|whom|whose|which|where|when|why|how)\b")
_QUESTION = re.compile(r"\?\W*$")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("informal", type=Path, metavar="INFORMAL", help="the translations in the first style")
    parser.add_argument("formal", type=Path, metavar="FORMAL", help="those in the second")
    add_lang(parser, default="en")


def score(args: Namespace) -> Json:
    informal, formal = read_parallel(args.informal, args.formal)
    return {
        "sentences": len(informal),
        **{kind: sum(hits) for kind, hits in changes(informal, formal, args.lang).items()},
        "length_difference": number(ratio(length_counts(informal, formal).sum(0))),
    }


def _contraction(informal: str, formal: str) -> bool:
    return count_contractions(informal) > count_contractions(formal)


def _filler(informal: str, formal: str) -> bool:
    return bool(_FILLER.match(informal) and not _FILLER.match(formal))


def _quotation(informal: str, formal: str) -> bool:
    return len(_QUOTE.findall(formal)) > len(_QUOTE.findall(informal))


def _possessive(informal: str, formal: str) -> bool:
    more_of = len(_OF.findall(formal)) > len(_OF.findall(informal))
    return more_of and count_possessives(informal) > count_possessives(formal)


def _yes_no(informal: str, formal: str) -> bool:
    declarative = not (_INVERTED.match(informal) or _OPEN_QUESTION.match(informal))
    return declarative and all([_INVERTED.match(formal), *map(_QUESTION.search, (informal, formal))])


ENGLISH_RULES: dict[str, Callable[[str, str], bool]] = {
    "contractions": _contraction,
    "fillers": _filler,
    "quotations": _quotation,
    "possessives": _possessive,
    "yes_no_questions": _yes_no,
}


def changes(informal: Sequence[str], formal: Sequence[str], lang: str) -> dict[str, list[bool]]:
    """For `identical` and each kind of change that the language has a rule for, the pairs that show it."""
    pairs = [(normalise(one), normalise(other)) for one, other in zip(informal, formal, strict=True)]
    rules = ENGLISH_RULES if language(lang).has_contraction_rules else {}
    found = {kind: [rule(*pair) for pair in pairs] for kind, rule in rules.items()}
    return {"identical": identical(informal, formal), **found}


def identical(informal: Sequence[str], formal: Sequence[str]) -> list[bool]:
    return [one.split() == other.split() for one, other in zip(informal, formal, strict=True)]


def length_counts(informal: Sequence[str], formal: Sequence[str]) -> np.ndarray:
    """Counts whose `ratio` is how many characters longer a formal output is."""
    return np.array([(len(b.strip()) - len(a.strip()), 1) for a, b in zip(informal, formal, strict=True)])
