"""Politeness annotators: how a line addresses its reader.

A language's record names its annotator: either the file of a learned one in shipped/, or a module that
defines `LEVELS` and `RULES`. `LEVELS` gives each level's weight. `RULES` names the rule sets, each a function
from a target line and its source to a level.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.languages import known_languages, language
from data_prep.languages.words import require_splitter

if TYPE_CHECKING:
    from data_prep.politeness.learned.annotator import LearnedAnnotator

# The name of one of the language's rule sets, or the fields of a learned annotator that replaces them.
Rules = str | dict[str, Any]

DEFAULT = "default"
SHIPPED = Path(__file__).with_name("shipped")


def languages() -> tuple[str, ...]:
    """The codes of the languages that have an annotator. To test a user's code, call `has_annotator`."""
    return tuple(record.code for record in known_languages() if record.politeness_annotator)


def has_annotator(lang: str, rules: Rules = DEFAULT) -> bool:
    return not isinstance(rules, str) or bool(language(lang).politeness_annotator)


def rules_of(attributes: Iterable[Attribute]) -> Rules:
    """The rules that labelled the politeness among these attributes, or else the default ones."""
    return next((x.rules for x in attributes if x.name == "politeness" and not x.is_own), DEFAULT)


def name_of(rules: Rules) -> str:
    return rules if isinstance(rules, str) else "learned"


def levels(lang: str, rules: Rules = DEFAULT) -> dict[str, float]:
    """Each level's name, and its weight on the continuous scale."""
    annotator = learned_annotator(lang, rules)
    return dict(annotator.LEVELS if annotator else import_module(_annotator_name(lang)).LEVELS)


def rule_sets(lang: str) -> tuple[str, ...]:
    return (DEFAULT,) if learned_annotator(lang) else tuple(import_module(_annotator_name(lang)).RULES)


def check(lang: str, rules: Rules = DEFAULT) -> None:
    """Raise InputError if `label` cannot run with these settings. This loads no tokenizer."""
    if not isinstance(rules, str):
        learned_annotator(lang, rules)
        return
    if rules not in rule_sets(lang):
        raise InputError(
            f"no politeness rule set {rules!r} for {lang!r}; choose from: {', '.join(rule_sets(lang))}"
        )
    require_splitter(lang)


def label(
    lang: str, targets: Sequence[str], sources: Sequence[str] | None = None, *, rules: Rules = DEFAULT
) -> list[str]:
    """One level for each target line. English sources settle ambiguous forms."""
    check(lang, rules)
    if sources is None:
        sources = [""] * len(targets)
    if len(sources) != len(targets):
        raise InputError(f"got {len(targets)} target lines but {len(sources)} source lines")
    return list(map(_labeller(lang, rules), targets, sources))


def learned_annotator(lang: str, rules: Rules = DEFAULT) -> "LearnedAnnotator | None":
    """The learned annotator that `rules` holds, or else the language's own if that is a learned one."""
    name = language(lang).politeness_annotator or ""
    if isinstance(rules, str):
        return _shipped(name) if name.endswith(".json") else None
    from data_prep.politeness.learned.annotator import LearnedAnnotator  # it reads word lists

    annotator = LearnedAnnotator.from_stored(rules)
    if lang and annotator.lang and language(annotator.lang).code != language(lang).code:
        raise InputError(f"the politeness annotator was learned for {annotator.lang!r}, not for {lang!r}")
    return annotator if annotator.lang else replace(annotator, lang=lang)


def _labeller(lang: str, rules: Rules) -> Callable[[str, str], str]:
    annotator = learned_annotator(lang, rules)
    return annotator.label if annotator else import_module(_annotator_name(lang)).RULES[rules]


@cache
def _shipped(name: str) -> "LearnedAnnotator":
    from data_prep.politeness.learned.annotator import LearnedAnnotator

    return LearnedAnnotator.load(SHIPPED / name)


def _annotator_name(lang: str) -> str:
    if not (name := language(lang).politeness_annotator):
        raise InputError(
            f"no politeness annotator for {lang!r}; choose from: {', '.join(languages())}, "
            "or make one with `fairseq-control learn-annotator` and give --annotator politeness=FILE"
        )
    return name
