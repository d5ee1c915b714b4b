"""Whether a rephrasing can stand for the free translation, as far as patterns can tell."""

import re
from collections import Counter
from collections.abc import Mapping

from data_prep.common.subwords import UNKNOWN_SIGN
from data_prep.languages import language
from fairseq_control.translate.facts import facts_of

# A rephrasing below this share of the free translation's length, or above its inverse, says something else.
MIN_LENGTH_SHARE = 0.5
# By how much the share of words copied from the source may exceed that of the free translation.
MAX_EXTRA_COPYING = 0.3
NGRAM = 4  # the length of the character n-grams that `lost_letters` compares

Facts = Mapping[str, set[str]]


def is_faithful(text: str, free: str, lang: str, source: Facts) -> bool:
    """Whether `text` passes every check against the free translation and the source's facts."""
    if not MIN_LENGTH_SHARE <= len(text) / max(len(free), 1) <= 1 / MIN_LENGTH_SHARE:
        return False
    words, free_words = (re.findall(r"\w+", x.lower()) for x in (text, free))
    is_cut = len(words) < len(free_words) and words == free_words[: len(words)]
    if is_cut or _ending(text) != _ending(free) or _repeated_words(words) > _repeated_words(free_words):
        return False
    if _copied_share(words, source) > _copied_share(free_words, source) + MAX_EXTRA_COPYING:
        # An untranslated copy of the source would meet any isometric budget.
        return False
    if text.count(UNKNOWN_SIGN) > free.count(UNKNOWN_SIGN):
        return False
    names = _names(free.partition(" ")[2], lang, source)  # any first word has a capital
    return names <= _names(text, lang, source) and keeps_facts(text, free, lang, source)


def lost_letters(text: str, free: str) -> int:
    """How many character n-grams of `free` are not in `text`. Reordering or inflection changes few."""
    kept, ngrams = (
        Counter(x[i : i + NGRAM] for i in range(len(x) - NGRAM + 1)) for x in (text.lower(), free.lower())
    )
    return (ngrams - kept).total()


def keeps_facts(text: str, free: str, lang: str, source: Facts) -> bool:
    """Whether `text` has the free translation's register, and its numbers and negation or the source's."""
    patterns = (language(lang).register_signs or {}).values()
    signs = [[bool(re.search(sign, x)) for sign in patterns] for x in (text, free)]
    if any(signs[1]) and any(has and not had for has, had in zip(*signs, strict=True)):
        return False
    facts, free_facts = facts_of(lang, text), facts_of(lang, free)
    return all(facts[kind] in (free_facts[kind], source[kind] or None) for kind in ("numbers", "negation"))


def _names(text: str, lang: str, source: Facts) -> set[str]:
    """The capitalised words of a text that are in the source too."""
    return {x for x in facts_of(lang, text)["names"] & source["names"] if len(x) > 2 and x != x.lower()}


def _copied_share(words: list[str], source: Facts) -> float:
    known = {word.lower() for word in source["names"]}
    return sum(word in known for word in words) / max(len(words), 1)


def _ending(text: str) -> str:
    """The kind of final punctuation: "?" for a question, "." for a statement, or "" for neither."""
    marks = re.findall(r"\W*\Z", text[-20:])[0]
    return "?" if re.search("[?？]", marks) else "." if re.search("[.!…。！]", marks) else ""


def _repeated_words(words: list[str]) -> int:
    return sum(map(str.__eq__, words, words[1:]))
