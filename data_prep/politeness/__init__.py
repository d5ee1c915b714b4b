"""Politeness annotators: how a line addresses its reader.

A language's record names its annotator: a module that defines `LEVELS` and `RULES`. `LEVELS` gives each
level's weight. `RULES` names the rule sets, each a function from a target line and its source to a level.
"""

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from data_prep.common.errors import InputError
from data_prep.languages import known_languages, language
from data_prep.languages.words import require_splitter


def languages() -> tuple[str, ...]:
    """The codes of the languages that have an annotator. To test a user's code, ask its record instead."""
    return tuple(record.code for record in known_languages() if record.politeness_annotator)


def levels(lang: str) -> dict[str, float]:
    """Each level's name, and its weight on the continuous scale."""
    return dict(_annotator(lang).LEVELS)


def rule_sets(lang: str) -> tuple[str, ...]:
    return tuple(_annotator(lang).RULES)


def check(lang: str, rules: str = "default") -> None:
    """Raise InputError if `label` cannot run with these settings. This loads no tokenizer."""
    if rules not in rule_sets(lang):
        raise InputError(
            f"no politeness rule set {rules!r} for {lang!r}; choose from: {', '.join(rule_sets(lang))}"
        )
    require_splitter(lang)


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
    if not (module := language(lang).politeness_annotator):
        raise InputError(f"no politeness annotator for {lang!r}; choose from: {', '.join(languages())}")
    return import_module(module)
