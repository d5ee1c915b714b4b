"""The register of one sentence, which is that of its main clause."""

from collections.abc import Sequence
from itertools import dropwhile

from data_prep.languages.japanese_tokens import Token
from data_prep.politeness.ja.sentences import Sentence, is_word

# Sudachi reads these as です too, but they belong to casual speech.
_CLIPPED = {"でしょ", "でん", "っす", "っしょ", "す"}
_FINITE = ("終止形", "連体形", "命令形", "意志推量形")


def is_polite(sentence: Sentence) -> bool:
    """Whether the main clause is polite. A sentence that trails off goes by the clauses that it has."""
    words = list(filter(is_word, sentence))
    endings = [at for at, word in enumerate(words) if _is_polite_ending(word)]
    if not endings:
        return False
    rest = list(dropwhile(_is_tail, words[endings[-1] + 1 :]))
    return not (_reports(rest) or (rest and rest[0].tag[1] == "接続助詞" and concludes(rest)))


def concludes(words: Sequence[Token]) -> bool:
    """Whether the words end in a finite form, with at most final particles after it."""
    last = next((word for word in reversed(words) if is_word(word) and not _is_final_particle(word)), None)
    return last is not None and is_finite(last)


def is_finite(word: Token) -> bool:
    return word.tag[5].startswith(_FINITE)


def _is_polite_ending(word: Token) -> bool:
    if word.lemma == "下さる":
        return word.text.endswith("さい")
    return word.tag[4] in ("助動詞-デス", "助動詞-マス") and word.text not in _CLIPPED


def _is_final_particle(word: Token) -> bool:
    return word.tag[1] in ("終助詞", "準体助詞") or word.text == "か"


def _is_tail(word: Token) -> bool:
    """Whether the word continues a polite ending, as in ませんでしたか."""
    return word.tag[0] == "助動詞" or _is_final_particle(word)


def _reports(words: Sequence[Token]) -> bool:
    """Whether the words mark reported speech, as と言った does. A bare って or ってば only adds stress."""
    quotes = bool(words) and words[0].text in ("と", "って", "なんて") and words[0].tag[0] == "助詞"
    return quotes and any(word.tag[0] != "助詞" for word in words)
