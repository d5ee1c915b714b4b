"""Whether a rephrasing can stand for the free translation, as far as patterns can tell."""

import re
from collections import Counter
from collections.abc import Mapping

from data_prep.common.subwords import UNKNOWN_SIGN
from fairseq_control.translate.facts import facts_of

# Shorter than this share of the free translation, or longer than its inverse, a sentence says something else.
LEAST_SHARE = 0.5

MOST_COPIED = 0.3  # share of its words by which a rephrasing may be nearer to the source's than the free one
RUN = 4  # characters

# For each language, the sure signs of each register.
REGISTERS = {
    "de": (r"(?i)\b(du|dich|dir|dein\w*|euch|euer|eure[mnrs]?)\b", r"(?<=[\w,] )(Sie|Ihnen|Ihr\w*)\b"),
    "fr": (r"(?i)\b(tu|te|toi|tes)\b", r"(?i)(?<!rendez-)\b(vous|votre|vos)\b"),
}

Facts = Mapping[str, set[str]]


def is_faithful(text: str, free: str, lang: str, source: Facts) -> bool:
    if not LEAST_SHARE <= len(text) / max(len(free), 1) <= 1 / LEAST_SHARE:
        return False
    words, free_words = (re.findall(r"\w+", x.lower()) for x in (text, free))
    is_cut = len(words) < len(free_words) and words == free_words[: len(words)]
    if is_cut or _ending(text) != _ending(free) or _stutters(words) > _stutters(free_words):
        return False
    if _copied(words, source) > _copied(free_words, source) + MOST_COPIED:  # the source itself always fits
        return False
    if text.count(UNKNOWN_SIGN) > free.count(UNKNOWN_SIGN):
        return False
    names = _names(free.partition(" ")[2], lang, source)  # any first word has a capital
    return names <= _names(text, lang, source) and keeps_facts(text, free, lang, source)


def lost_letters(text: str, free: str) -> int:
    """By runs of characters, so that another order or ending of a word counts for little."""
    kept, runs = (
        Counter(x[i : i + RUN] for i in range(len(x) - RUN + 1)) for x in (text.lower(), free.lower())
    )
    return (runs - kept).total()


def keeps_facts(text: str, free: str, lang: str, source: Facts) -> bool:
    """The free translation's register. Its numbers and negation, or those that the source is seen to have."""
    signs = [[bool(re.search(sign, x)) for sign in REGISTERS.get(lang, ())] for x in (text, free)]
    if any(signs[1]) and any(has and not had for has, had in zip(*signs, strict=True)):
        return False
    facts, free_facts = facts_of(lang, text), facts_of(lang, free)
    return all(facts[kind] in (free_facts[kind], source[kind] or None) for kind in ("numbers", "negation"))


def _names(text: str, lang: str, source: Facts) -> set[str]:
    """Words with a capital that are in the source too."""
    return {x for x in facts_of(lang, text)["names"] & source["names"] if len(x) > 2 and x != x.lower()}


def _copied(words: list[str], source: Facts) -> float:
    known = {word.lower() for word in source["names"]}
    return sum(word in known for word in words) / max(len(words), 1)


def _ending(text: str) -> str:
    """A question, a statement or neither."""
    marks = re.findall(r"\W*\Z", text[-20:])[0]
    return "?" if re.search("[?？]", marks) else "." if re.search("[.!…。！]", marks) else ""


def _stutters(words: list[str]) -> int:
    return sum(map(str.__eq__, words, words[1:]))
