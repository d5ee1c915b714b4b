"""Word boundaries, for languages that write none."""

import re
from collections.abc import Sequence

from data_prep.languages import japanese_tokens as japanese
from data_prep.languages import language

# A number or a word in Latin letters, or else one character with the Thai vowel and tone marks on it.
_CHARACTER = re.compile(r"[\dA-Za-zÀ-ɏ]+|\S[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]*")


def require_splitter(lang: str) -> None:
    """Raise InputError if splitting this language into words needs a package that is not installed."""
    if language(lang).word_splitter == "sudachi":
        japanese.require_sudachi()


def split_words(lang: str, lines: Sequence[str]) -> list[str]:
    """The lines with ASCII spaces between their words, as the word aligner reads them."""
    record = language(lang)
    if record.word_splitter == "sudachi":
        return [" ".join(token.text for token in japanese.tokenize(line)) for line in lines]
    if record.spaced is False:
        return [" ".join(_CHARACTER.findall(line)) for line in lines]
    return list(lines)


def bleu_tokenizer(lang: str) -> str:
    """The name of sacreBLEU's tokenizer for a target language, once its packages are known to be there."""
    name = language(lang).bleu_tokenizer
    if name == "ja-mecab":
        japanese.require_mecab()
    return name
