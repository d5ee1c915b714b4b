"""Tokens from spaCy's blank German pipeline, which needs no model and knows "z.B.", "Dr." and "3."."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

MAX_VOCABULARY = 100_000

# spaCy takes quadratic time on runs of punctuation and leaves "Komm!-Nein" whole, so it gets short pieces.
_PIECE = re.compile(r"\w[\w'-]{0,60}(?:\.[^\W\d]\.|\.(?!\.))?|\.{2,}|\S")
_APOSTROPHE = re.compile(r"(?<=\w)[’‘´`ʼ](?=\w)")
_ELISION = re.compile(r"['’‘´`](?![A-ZÄÖÜ])(?:(?<=\W.)|(?!\w))")  # 'ne, geh': no quotation opens here
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]|</?[ibu]>")


def tokenize(line: str) -> list[str]:
    line = _APOSTROPHE.sub("'", _INVISIBLE.sub("", unicodedata.normalize("NFC", line)))
    return [token for piece in _PIECE.findall(_ELISION.sub("", line)) for token in _split(piece)]


@lru_cache(maxsize=MAX_VOCABULARY)
def _split(piece: str) -> tuple[str, ...]:
    if len(_tokenizer().vocab) > MAX_VOCABULARY:
        _tokenizer.cache_clear()  # spaCy keeps every string that it has seen
    return tuple(token.text for token in _tokenizer()(piece))


@cache
def _tokenizer() -> Any:
    import spacy

    tokenizer: Any = spacy.blank("de").tokenizer
    tokenizer.vocab.lex_attr_getters = {}  # only the text is used, and these take most of the time
    return tokenizer
