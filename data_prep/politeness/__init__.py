"""Politeness annotators: how a line addresses its reader.

A language is a module here, named by its two-letter code, with `LEVELS` and `RULES`. `RULES` names its rule
sets, each a function from a target line and its source to a level.
"""

import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from types import ModuleType

from data_prep.common.errors import InputError
from data_prep.languages import japanese_tokens as japanese


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(__path__) if len(module.name) == 2))


def levels(lang: str) -> dict[str, float]:
    """Each level's name, and its weight on the continuous scale."""
    return dict(_annotator(lang).LEVELS)


def rule_sets(lang: str) -> tuple[str, ...]:
    return tuple(_annotator(lang).RULES)


def check(lang: str, rules: str = "default") -> None:
    """Raise what `label` would for these settings, without loading a tokenizer."""
    if rules not in rule_sets(lang):
        raise InputError(
            f"no politeness rule set {rules!r} for {lang!r}; choose from: {', '.join(rule_sets(lang))}"
        )
    if lang == "ja":
        japanese.require_sudachi()


def label(
    lang: str, targets: Sequence[str], sources: Sequence[str] | None = None, *, rules: str = "default"
) -> list[str]:
    """One level for each target line. English sources settle ambiguous forms; others are ignored."""
    check(lang, rules)
    if sources is None:
        sources = [""] * len(targets)
    if len(sources) != len(targets):
        raise InputError(f"got {len(targets)} target lines but {len(sources)} source lines")
    return list(map(_annotator(lang).RULES[rules], targets, sources))


def _annotator(lang: str) -> ModuleType:
    if lang not in languages():
        raise InputError(f"no politeness annotator for {lang!r}; choose from: {', '.join(languages())}")
    return import_module(f"{__name__}.{lang}")
