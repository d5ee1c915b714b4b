"""What a translation must not lose: numbers, names and negation, found by patterns."""

import re
import unicodedata
from functools import lru_cache

# From two, because the word for one is often an article.
NUMBER_WORDS = {
    "en": "two three four five six seven eight nine ten eleven twelve",
    "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze",
    "ja": "二 三 四 五 六 七 八 九 十 十一 十二",
}
NEGATION = {
    "en": r"\b(no|not|never|nobody|none|nothing|nowhere|neither|nor|cannot|without)\b|n['’]t\b",
    "de": r"\b(nichts?|kein\w*|nie|niemals|niemand\w*|nirgend\w+|weder|nein|ohne)\b",
    "fr": r"\b(ne|pas|jamais|rien|aucune?|ni|non|sans)\b|\bn['’]",
    "ja": r"な(い|かっ|く|けれ|きゃ)|無[いかく]|ません|ず[に、]|いいえ|るな[。!]",
}
WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+|[ァ-ヺー]{2,}|[〇一二三四五六七八九十百千万]+|[^\W\d_぀-鿿]+")
DIGITS = re.compile(r"\d{1,3}(?:[., ]\d{3})+(?!\d)|\d+")


def words_of(line: str) -> set[str]:
    return set(WORD.findall(unicodedata.normalize("NFKC", line)))


@lru_cache(16)  # each rephrasing is held against the same free translation
def facts_of(lang: str, line: str) -> dict[str, set[str]]:
    """What a line holds of each kind. Any word may be a name."""
    line = unicodedata.normalize("NFKC", line)
    words = words_of(line)
    lower = {word.lower() for word in words}
    spelled = {str(n) for n, word in enumerate(NUMBER_WORDS.get(lang, "").split(), 2) if word in lower}
    negated = lang in NEGATION and re.search(NEGATION[lang], line.lower())
    return {
        "numbers": spelled | {re.sub(r"\D", "", digits) for digits in DIGITS.findall(line)},
        "names": words | {word.removesuffix("s") or word for word in words},  # Toms Hund keeps Tom
        "negation": {"not"} if negated else set(),
    }
