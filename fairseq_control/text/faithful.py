"""Whether a rephrasing can stand for the free translation, as far as patterns can tell."""

import re
from collections.abc import Mapping

from fairseq_control.text.facts import facts_of

# Shorter than this share of the free translation, or longer than its inverse, a sentence says something else.
LEAST_SHARE = 0.5

Facts = Mapping[str, set[str]]


def is_faithful(text: str, free: str, lang: str, source: Facts) -> bool:
    if not LEAST_SHARE <= len(text) / max(len(free), 1) <= 1 / LEAST_SHARE:
        return False
    words, free_words = (re.findall(r"\w+", x.lower()) for x in (text, free))
    is_cut = len(words) < len(free_words) and words == free_words[: len(words)]
    if is_cut or _ending(text) != _ending(free) or _stutters(words) > _stutters(free_words):
        return False
    return keeps_facts(text, free, lang, source)


def keeps_facts(text: str, free: str, lang: str, source: Facts) -> bool:
    """Those of the free translation, or else those that the source is seen to have."""
    facts, free_facts = facts_of(lang, text), facts_of(lang, free)
    return all(facts[kind] in (free_facts[kind], source[kind] or None) for kind in ("numbers", "negation"))


def _ending(text: str) -> str:
    """A question, a statement or neither."""
    marks = re.findall(r"\W*\Z", text[-20:])[0]
    return "?" if re.search("[?？]", marks) else "." if re.search("[.!…。！]", marks) else ""


def _stutters(words: list[str]) -> int:
    return sum(map(str.__eq__, words, words[1:]))
