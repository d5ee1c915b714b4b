"""Reading and writing fairseq's memory-mapped token files and dictionaries, without importing fairseq."""

import struct
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from data_prep.common.errors import InputError
from data_prep.common.subwords import EOS, SPECIALS
from data_prep.common.text import read_exact_lines, write_lines

INDEX_HEADER = b"MMIDIDX\0\0"
INDEX_FIELDS = struct.Struct("<QBQ")  # the version, the code of the tokens' type, the number of sentences
DTYPES: dict[int, type[np.integer]] = {8: np.uint16, 4: np.int32, 9: np.uint32, 5: np.int64}
OVERWRITE = " #fairseq:overwrite"  # ends the line of a symbol that a dictionary has had before


class Sentences(NamedTuple):
    """The tokens of several sentences in one array, with EOS after each."""

    tokens: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, sentences: Sequence[list[int]]) -> "Sentences":
        tokens = np.fromiter(chain.from_iterable([*sentence, EOS] for sentence in sentences), np.int32)
        return cls(tokens, np.array([len(sentence) + 1 for sentence in sentences], np.int32))


class TokenWriter:
    """Builds `PREFIX.bin` and `PREFIX.idx`, chunk by chunk."""

    def __init__(self, prefix: Path, vocab_size: int) -> None:
        self.tokens_path, self.index_path = Path(f"{prefix}.bin"), Path(f"{prefix}.idx")
        self.counts = np.zeros(vocab_size, np.int64)
        self._code = 8 if vocab_size <= 1 << 16 else 4
        self._dtype = DTYPES[self._code]
        self._sizes: list[np.ndarray] = []

    def add(self, sentences: Sentences) -> None:
        with self.tokens_path.open("ab") as file:
            file.write(sentences.tokens.astype(self._dtype).tobytes())
        self._sizes.append(sentences.sizes)
        self.counts += np.bincount(sentences.tokens, minlength=len(self.counts))

    def __len__(self) -> int:
        return sum(map(len, self._sizes))

    def sentences(self) -> Iterator[np.ndarray]:
        """Read back what has been added."""
        with self.tokens_path.open("rb") as file:
            for sizes in filter(len, self._sizes):
                yield from np.split(np.fromfile(file, self._dtype, sizes.sum()), np.cumsum(sizes)[:-1])

    def finish(self) -> None:
        sizes = np.concatenate(self._sizes)
        offsets = (np.cumsum(sizes, dtype=np.int64) - sizes) * np.dtype(self._dtype).itemsize
        with self.index_path.open("wb") as file:
            file.write(INDEX_HEADER + INDEX_FIELDS.pack(1, self._code, len(sizes)))
            file.write(sizes.tobytes())
            file.write(offsets.tobytes())


class TokenReader:
    """Random access to the sentences that a `TokenWriter` or fairseq-preprocess wrote."""

    def __init__(self, prefix: Path) -> None:
        self._prefix = prefix
        with Path(f"{prefix}.idx").open("rb") as file:
            if file.read(len(INDEX_HEADER)) != INDEX_HEADER:
                raise InputError(f"{prefix}.idx is not in fairseq's usual format, --dataset-impl mmap")
            try:
                _, code, count = INDEX_FIELDS.unpack(file.read(INDEX_FIELDS.size))
                self.sizes = np.frombuffer(file.read(), np.int32, count).copy()
                self._tokens = np.memmap(f"{prefix}.bin", DTYPES[code], "r").view(np.ndarray)
            except (struct.error, KeyError, ValueError, OverflowError) as error:
                raise InputError(f"{prefix}.idx or {prefix}.bin is empty or damaged: {error}") from error
        self._ends = np.cumsum(self.sizes, dtype=np.int64)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, row: int) -> list[int]:
        """The tokens of a sentence, without EOS."""
        return self._tokens[self._ends[row] - self.sizes[row] : self._ends[row] - 1].tolist()

    def rows_with(self, token: int) -> np.ndarray:
        return np.searchsorted(self._ends, np.flatnonzero(self._tokens == token), "right")

    def check(self, vocab_size: int) -> None:
        """Refuse files that do not belong to each other, or to a dictionary of this size."""
        is_whole = self.sizes.sum(dtype=np.int64) == len(self._tokens) and self.sizes.min() > 0
        if not is_whole or (self._tokens[self._ends - 1] != EOS).any():
            raise InputError(f"{self._prefix}.bin is cut short, or does not belong to {self._prefix}.idx")
        if self._tokens.max() >= vocab_size:
            raise InputError(f"{self._prefix}.bin has tokens beyond the {vocab_size:,} of its dictionary")


def read_dictionary(path: Path) -> list[str]:
    """The symbols of a fairseq dictionary, which follow SPECIALS."""
    symbols = []
    for number, line in enumerate(read_exact_lines(path), start=1):
        symbol, _, count = line.rstrip().removesuffix(OVERWRITE).rpartition(" ")
        if line.strip() and not (symbol and count.lstrip("-").isdigit()):
            raise InputError(f"{path}, line {number}: a dictionary has a symbol and a count on each line")
        symbols += [symbol] if symbol else []
    if not symbols:
        raise InputError(f"{path} is empty")
    return symbols


def write_dictionary(path: Path, symbols: Sequence[str], counts: np.ndarray) -> None:
    lines, seen = [], set(SPECIALS)
    for symbol, count in list(zip(symbols, counts, strict=True))[len(SPECIALS) :]:
        lines.append(f"{symbol} {count}{OVERWRITE * (symbol in seen)}")
        seen.add(symbol)
    write_lines(path, lines)
