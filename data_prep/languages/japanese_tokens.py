"""Japanese tokens from spaCy's blank pipeline, which runs SudachiPy and needs no trained model."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from data_prep.common.errors import InputError

_PACKAGES = {  # module: what to ask pip for
    "sudachipy": "sudachipy",
    "sudachidict_core": "sudachidict-core",
    "MeCab": '"sacrebleu[ja]"',
    "ipadic": '"sacrebleu[ja]"',
}

# Sudachi takes 49,149 bytes, and 65,535 once normalised, which can make 33 bytes of one character.
# A long line is cut after punctuation or a space where there is one.
_PIECE = re.compile(r".{1,1000}\Z|.{1,1000}[。！？!?、 ]|.{1,1000}", re.DOTALL)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Token(NamedTuple):
    text: str
    lemma: str  # in the standard spelling: ください gives 下さる
    tag: tuple[str, ...]  # UniDic's four levels of part of speech, the conjugation, and the form


def require_sudachi() -> None:
    _require("sudachipy", "sudachidict_core")


def require_mecab() -> None:
    _require("MeCab", "ipadic")


def tokenize(line: str) -> Iterator[Token]:
    """The short-unit words of a line of any length, without its white space."""
    for piece in _PIECE.findall(_SURROGATE.sub("\ufffd", line)):
        for word in _sudachi().tokenize(piece):
            if text := word.surface().strip():
                yield Token(text, word.normalized_form(), word.part_of_speech())


def _require(*modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            f"Japanese needs more packages: pip install {' '.join(dict.fromkeys(_PACKAGES.values()))} "
            '(or, in a checkout of fairseq-control, pip install ".[ja]")'
        )


@cache
def _sudachi() -> Any:
    require_sudachi()
    import spacy

    # Wrapping the words in a Doc takes most of spaCy's time, and keeps every string for good.
    tokenizer: Any = spacy.blank("ja").tokenizer
    return tokenizer.tokenizer
