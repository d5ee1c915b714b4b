"""Writing fairseq's memory-mapped token files and dictionaries, without importing fairseq."""

import struct
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from data_prep.common.subwords import EOS, SPECIALS

INDEX_HEADER = b"MMIDIDX\0\0"
DTYPE_CODES = {np.uint16: 8, np.int32: 4}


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
        self._dtype = np.uint16 if vocab_size <= 1 << 16 else np.int32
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
            file.write(INDEX_HEADER + struct.pack("<QBQ", 1, DTYPE_CODES[self._dtype], len(sizes)))
            file.write(sizes.tobytes())
            file.write(offsets.tobytes())


class TokenReader:
    """Random access to the sentences that a `TokenWriter` wrote."""

    def __init__(self, prefix: Path) -> None:
        with Path(f"{prefix}.idx").open("rb") as file:
            _, code, count = struct.unpack("<QBQ", file.read(len(INDEX_HEADER) + 17)[len(INDEX_HEADER) :])
            self.sizes = np.fromfile(file, np.int32, count)
        dtype = next(dtype for dtype, known in DTYPE_CODES.items() if known == code)
        self._tokens = np.memmap(f"{prefix}.bin", dtype, "r")
        self._ends = np.cumsum(self.sizes, dtype=np.int64)

    def __getitem__(self, row: int) -> list[int]:
        """The tokens of a sentence, without EOS."""
        return self._tokens[self._ends[row] - self.sizes[row] : self._ends[row] - 1].tolist()

    def rows_with(self, token: int) -> np.ndarray:
        return np.searchsorted(self._ends, np.flatnonzero(self._tokens == token), "right")


def write_dictionary(path: Path, symbols: Sequence[str], counts: np.ndarray) -> None:
    rows = list(zip(symbols, counts, strict=True))[len(SPECIALS) :]
    path.write_text("".join(f"{symbol} {count}\n" for symbol, count in rows), "utf-8", newline="\n")
