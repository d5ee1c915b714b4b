"""One side's subwords: a way to split text, and the dictionary that numbers the results."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError
from data_prep.common.subwords.bpe import MARK
from data_prep.common.subwords.pieces import COMPATIBLE, WORD_START, Pieces, learn_pieces
from data_prep.common.subwords.symbols import BOS, EOS, PAD, SPECIALS, UNK, normalise
from data_prep.common.subwords.tokens import Tokens

DICTIONARY_SUFFIX = ".dictionary.json"
# What shows that a line is split into subwords already. A placeholder such as @@name@@ does not.
SPLIT_MARK = re.compile(rf"^{WORD_START}|(?<!\S)[^\s@]+{MARK} \S")
SHARE_OF_LINES, SHARE_OF_WORDS = 0.01, 0.01  # fewer marks, or fewer unknown words, are accidents


def has_split_marks(lines: Sequence[str]) -> bool:
    """Whether these lines were split by BPE or SentencePiece."""
    return sum(1 for line in lines if SPLIT_MARK.search(line)) > SHARE_OF_LINES * len(lines)


class Subwords:
    """Converts text to dictionary indices and back.

    Its tables are built on first use, because listing every piece would slow down the start of translating.

    Args:
        model: A serialised SentencePiece model, or the JSON of `Tokens`.
        dictionary: A pretrained model's symbols after SPECIALS. By default they are SentencePiece's pieces.
    """

    def __init__(self, model: bytes, dictionary: Sequence[str] = ()) -> None:
        self.model, self.dictionary = model, list(dictionary)
        self._splitter = Tokens.from_bytes(model, self.dictionary) if model[:1] == b"{" else Pieces(model)

    @classmethod
    def load(cls, path: Path) -> "Subwords":
        listed = path.with_suffix(DICTIONARY_SUFFIX)
        try:
            model = path.read_bytes()
            dictionary = json.loads(listed.read_bytes()) if listed.exists() or model[:1] == b"{" else []
            if not set(map(type, dictionary)) <= {str}:
                raise TypeError("an entry is not a string")
        except (ValueError, TypeError) as error:
            raise InputError(f"{listed} is not a list of subwords") from error
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
        try:
            return cls(model, dictionary)
        except RuntimeError as error:
            raise InputError(f"{path} is not a SentencePiece model") from error
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} is damaged, or does not describe tokens: {error!r}") from error

    @classmethod
    def train(
        cls, lines: Iterable[str], *, size: int, kind: str, character_coverage: float, threads: int
    ) -> "Subwords":
        """Learn at most `size` subwords with SentencePiece. `kind` is bpe or unigram."""
        return cls(learn_pieces(lines, size, kind, character_coverage, threads))

    @property
    def tokens(self) -> Tokens | None:
        """The tokeniser and the BPE codes, unless SentencePiece splits the text."""
        return self._splitter if isinstance(self._splitter, Tokens) else None

    @property
    def is_lower_cased(self) -> bool:
        """Whether text is put in lower case, so that a model neither reads nor writes capitals."""
        return bool(self.tokens and self.tokens.tokenisation.lower_case)

    @property
    def size(self) -> int:
        """The number of symbols. It is much cheaper than `len(symbols)`."""
        return len(SPECIALS) + (self._own_pieces.count if self._own_pieces else len(self.dictionary))

    @cached_property
    def symbols(self) -> list[str]:
        """The symbol at each index of the fairseq dictionary."""
        return [*SPECIALS, *(self._own_pieces.listed() if self._own_pieces else self.dictionary)]

    @cached_property
    def characters(self) -> "Characters":
        """The characters that this side can encode without the unknown symbol."""
        return Characters(self)

    def can_encode(self, character: str) -> bool:
        if character == " " or unicodedata.category(character) == "Cs":  # Cs is a lone surrogate
            return character == " "
        if isinstance(self._splitter, Tokens):
            return self._splitter.can_encode(character)
        return self._splitter.can_encode(character, self._index_of_symbol if self.dictionary else {})

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Dictionary indices, without the end-of-sentence mark."""
        texts = list(map(normalise, texts))
        if self._own_pieces:
            return self._own_pieces.indices(texts)
        return list(map(self.look_up, self._splitter.split(texts)))

    def look_up(self, symbols: Iterable[str]) -> list[int]:
        """The indices of text that is split already."""
        index = self._index_of_symbol
        return [index.get(symbol, UNK) for symbol in symbols]

    def is_split(self, lines: Sequence[str]) -> bool:
        """Whether these lines are split already: they have its marks, or only words that are symbols."""
        if has_split_marks(lines):
            return True
        return self.tokens is not None and self.unknown_share(lines) <= SHARE_OF_WORDS

    def unknown_share(self, lines: Sequence[str]) -> float:
        """The share of the words in these lines that are no symbols."""
        indices = self.look_up(" ".join(lines).split())
        return indices.count(UNK) / max(len(indices), 1)

    def join(self, pieces: Sequence[str]) -> str:
        """The text of the pieces, on one line even if they stand for line breaks."""
        return " ".join(self._splitter.join(pieces).split())

    def decode(self, indices: Iterable[int]) -> str:
        return self.join([self.symbol(i) for i in indices if i not in (BOS, PAD, EOS)])

    def symbol(self, index: int) -> str:
        """`symbols[index]`, without listing them all."""
        if index < len(SPECIALS):
            return SPECIALS[index]
        rank = index - len(SPECIALS)
        return self._own_pieces.piece(rank) if self._own_pieces else self.dictionary[rank]

    @cached_property
    def _own_pieces(self) -> Pieces | None:
        """The SentencePiece model, if it numbers the symbols because there is no dictionary."""
        return self._splitter if isinstance(self._splitter, Pieces) and not self.dictionary else None

    @cached_property
    def _index_of_symbol(self) -> dict[str, int]:
        return dict(zip(self.symbols[len(SPECIALS) :], range(len(SPECIALS), self.size), strict=True))


class Characters(Set[str]):
    """The set of characters that subwords can encode. Each is looked up when it is first asked about."""

    def __init__(self, subwords: Subwords) -> None:
        self._subwords = subwords
        self._answers: dict[object, bool] = {}

    def __contains__(self, item: object) -> bool:
        if item not in self._answers:
            self._answers[item] = isinstance(item, str) and len(item) == 1 and self._subwords.can_encode(item)
        return self._answers[item]

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, COMPATIBLE.union(" ", WORD_START, *self._subwords.symbols))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def issuperset(self, characters: Iterable[str]) -> bool:
        return all(map(self.__contains__, characters))

    @classmethod
    def _from_iterable(cls, characters: Iterable[Any]) -> frozenset[Any]:
        """What the operators of `Set` return."""
        return frozenset(characters)
