"""Politeness annotators: how a line addresses its reader.

A language is a module with `LEVELS` and `label(target, source)`, entered in `_ANNOTATORS`.
"""

from collections.abc import Sequence
from types import ModuleType

from data_prep.errors import InputError
from data_prep.politeness import de

_ANNOTATORS = {"de": de}


def languages() -> tuple[str, ...]:
    return tuple(_ANNOTATORS)


def levels(lang: str) -> dict[str, float]:
    """Each level's name, and its weight on the continuous scale."""
    return dict(_annotator(lang).LEVELS)


def label(lang: str, targets: Sequence[str], sources: Sequence[str] | None = None) -> list[str]:
    """One level for each target line. English sources settle ambiguous forms; others are ignored."""
    annotator = _annotator(lang)
    if sources is None:
        sources = [""] * len(targets)
    if len(sources) != len(targets):
        raise InputError(f"got {len(targets)} target lines but {len(sources)} source lines")
    return [annotator.label(target, source) for target, source in zip(targets, sources, strict=True)]


def _annotator(lang: str) -> ModuleType:
    if lang not in _ANNOTATORS:
        raise InputError(f"no politeness annotator for {lang!r}; choose from: {', '.join(_ANNOTATORS)}")
    return _ANNOTATORS[lang]
