"""Sentence pairs as flat arrays of word ids, so that no character has a special meaning to an aligner."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from data_prep.common.text import Pair, chunked

MAX_WORDS = 1000  # on each side, because the cost of a pair is the product of its lengths
NULL, UNKNOWN, FIRST_WORD = 0, 1, 2


class Vocabulary(dict[bytes, int]):
    """Gives each new word the next id."""

    def __missing__(self, word: bytes) -> int:
        self[word] = number = self.size
        return number

    @property
    def size(self) -> int:
        return FIRST_WORD + len(self)


class ClosedVocabulary(Vocabulary):
    """A vocabulary with a fixed list of words. Any other word is UNKNOWN."""

    def __init__(self, words: Iterable[bytes]) -> None:
        super().__init__((word, number) for number, word in enumerate(words, FIRST_WORD))

    def __missing__(self, word: bytes) -> int:
        return UNKNOWN


class Sentences(NamedTuple):
    """Sentence `k` is `words[starts[k] : starts[k + 1]]`."""

    words: np.ndarray
    starts: np.ndarray
    vocabulary_size: int

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)


@dataclass(frozen=True)
class Corpus:
    """Both sides of a text. A pair that cannot be aligned keeps its place, with both sides empty."""

    source: Sentences
    target: Sentences
    target_lengths: np.ndarray  # as in the text, for the emptied pairs too


def encode(pairs: Iterable[Pair], source_vocabulary: Vocabulary, target_vocabulary: Vocabulary) -> Corpus:
    source, target = _Encoder(source_vocabulary), _Encoder(target_vocabulary)
    target_lengths = array("i")
    for chunk in chunked(pairs, 256):
        # Unlike str.split, bytes.split knows ASCII white space only.
        sources = [pair[0].encode(errors="surrogatepass").split() for pair in chunk]
        targets = [pair[1].encode(errors="surrogatepass").split() for pair in chunk]
        target_lengths.extend(map(len, targets))
        for left, right in zip(sources, targets, strict=True):
            if not (0 < len(left) <= MAX_WORDS and 0 < len(right) <= MAX_WORDS):
                left.clear()
                right.clear()
        source.add(sources)
        target.add(targets)
    return Corpus(source.finish(), target.finish(), np.asarray(target_lengths))


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


class _Encoder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.words = array("i")
        self.lengths = array("i")

    def add(self, sentences: list[list[bytes]]) -> None:
        self.words.fromlist(list(map(self.vocabulary.__getitem__, chain.from_iterable(sentences))))
        self.lengths.extend(map(len, sentences))

    def finish(self) -> Sentences:
        return Sentences(np.asarray(self.words), starts_of(np.asarray(self.lengths)), self.vocabulary.size)
