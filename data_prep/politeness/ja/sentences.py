"""A line's sentences, and which of its words are the speaker's own."""

import re
import unicodedata
from collections.abc import Iterator

from data_prep.languages.japanese_tokens import Token, tokenize

Sentence = list[Token]

MAX_NESTING = 3

_QUOTATION = re.compile(r'「[^「」]*」|『[^『』]*』|“[^“”]*”|"[^"]*"')
_ASIDE = re.compile(r"\([^()]*\)")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]|</?[ibu]>")


def without_quotations(line: str) -> str:
    """Empty the quotations and drop the asides. The brackets stay, so that what follows parses the same."""
    line = _clean(line)
    for _ in range(MAX_NESTING):
        line = _QUOTATION.sub("〈〉", _ASIDE.sub("", line))
    return line


def split_sentences(text: str) -> Iterator[Sentence]:
    """Each sentence's tokens, with the mark that ends it."""
    sentence = []
    for token in tokenize(_clean(text)):
        sentence.append(token)
        if token.tag[1] == "句点":
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def is_word(token: Token) -> bool:
    return token.tag[0] not in ("補助記号", "空白")


def _clean(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
