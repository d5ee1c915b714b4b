"""Whether numbers, names and negation reach the output. Only what source and reference share is asked for."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

KINDS = ("numbers", "names", "negation")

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
KATAKANA = re.compile(r"[ァ-ヺー]+")


class Survival:
    def __init__(
        self, source_lang: str, target_lang: str, sources: Sequence[str], references: Sequence[str]
    ) -> None:
        self.lang = target_lang
        # A word that is also written in lower case somewhere owes its capital to its position.
        common = {word for line in [*sources, *references] for word in _words(line) if word.islower()}
        self.wanted: dict[str, list[set[str]]] = {kind: [] for kind in KINDS}
        for source, reference in zip(sources, references, strict=True):
            given, kept = _items(source_lang, source), _items(target_lang, reference)
            names = {w for w in _words(source) if w[0].isupper() and w[1:] and w.lower() not in common}
            # Japanese spells foreign names in katakana.
            given["names"] = names | set(filter(KATAKANA.fullmatch, kept["names"])) if names else names
            for kind in KINDS:
                self.wanted[kind].append(given[kind] & kept[kind])

    def total(self, kind: str) -> int:
        return sum(map(len, self.wanted[kind]))

    def counts(self, outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """For each kind and sentence: the items that survive, and the items asked for."""
        found = [_items(self.lang, output) for output in outputs]
        return {
            kind: np.array([(len(x & items[kind]), len(x)) for x, items in zip(wanted, found, strict=True)])
            for kind, wanted in self.wanted.items()
        }


def _words(line: str) -> set[str]:
    return set(WORD.findall(unicodedata.normalize("NFKC", line)))


def _items(lang: str, line: str) -> dict[str, set[str]]:
    """What a line holds of each kind. Any word may be a name."""
    line = unicodedata.normalize("NFKC", line)
    words = _words(line)
    lower = {word.lower() for word in words}
    spelled = {str(n) for n, word in enumerate(NUMBER_WORDS.get(lang, "").split(), 2) if word in lower}
    negated = lang in NEGATION and re.search(NEGATION[lang], line.lower())
    return {
        "numbers": spelled | {re.sub(r"\D", "", digits) for digits in DIGITS.findall(line)},
        "names": words | {word.removesuffix("s") or word for word in words},  # Toms Hund keeps Tom
        "negation": {"not"} if negated else set(),
    }
