"""What changes from an informal output to a formal one: the counts of Niu and Carpuat's table 4."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from fairseq_control.evaluation.contractions import LANG, count_contractions, count_possessives, plain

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


def changed(informal: Sequence[str], formal: Sequence[str], lang: str) -> dict[str, list[bool]]:
    """Whether each pair shows each kind of change. Only English has rules."""
    pairs = [(plain(one), plain(other)) for one, other in zip(informal, formal, strict=True)]
    return {kind: [rule(*pair) for pair in pairs] for kind, rule in ENGLISH_RULES.items() if lang == LANG}


def identical(informal: Sequence[str], formal: Sequence[str]) -> list[bool]:
    return [one.split() == other.split() for one, other in zip(informal, formal, strict=True)]


def length_counts(informal: Sequence[str], formal: Sequence[str]) -> np.ndarray:
    """Counts whose `ratio` is how many characters longer a formal output is."""
    return np.array([(len(b.strip()) - len(a.strip()), 1) for a, b in zip(informal, formal, strict=True)])
