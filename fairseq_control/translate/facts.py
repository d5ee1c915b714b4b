"""What a translation must not lose: numbers, names and negation, found by patterns."""

import re
import unicodedata
from functools import lru_cache

from data_prep.languages import language

WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+|[ァ-ヺー]{2,}|[〇一二三四五六七八九十百千万]+|[^\W\d_぀-鿿]+")
DIGITS = re.compile(r"\d{1,3}(?:[., ]\d{3})+(?!\d)|\d+")


def words_of(line: str) -> set[str]:
    return set(WORD.findall(unicodedata.normalize("NFKC", line)))


def words_in_order(line: str) -> list[str]:
    """The lower-case words and numbers of a line in a language that separates them by spaces."""
    return re.findall(r"\w+", line.lower())


@lru_cache(16)  # many rephrasings are compared with the same free translation
def facts_of(lang: str, line: str) -> dict[str, set[str]]:
    """The line's "numbers", "names" and "negation", each as a set. Every word counts as a possible name."""
    record = language(lang)
    line = unicodedata.normalize("NFKC", line)
    words = words_of(line)
    lower = {word.lower() for word in words}
    spelled = {str(value) for word, value in (record.number_words or {}).items() if word in lower}
    return {
        "numbers": spelled | {re.sub(r"\D", "", digits) for digits in DIGITS.findall(line)},
        "names": words | {word.removesuffix("s") or word for word in words},  # "Toms Hund" names Tom
        "negation": {"not"} if record.negations(line) else set(),
    }
