"""Choosing an aligner, training it, and using it again."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from data_prep.alignment import builtin, external, storage
from data_prep.alignment.corpus import ClosedVocabulary, Vocabulary, encode
from data_prep.alignment.links import Links
from data_prep.alignment.table import Table, unseen_floor
from data_prep.common.errors import InputError
from data_prep.common.manifest import TABLE_FILE
from data_prep.common.text import Pair

KINDS = ("auto", "builtin", "fast_align")


@dataclass(frozen=True, eq=False, repr=False)
class Aligner:
    """A trained model. `kind` says what trained it; using it never needs the binary."""

    kind: str
    source_vocabulary: ClosedVocabulary
    target_vocabulary: ClosedVocabulary
    table: Table

    def align(self, pairs: Iterable[Pair]) -> Links:
        """Align new text. The links of a pair do not depend on the other pairs."""
        return builtin.align(encode(pairs, self.source_vocabulary, self.target_vocabulary), self.table)

    def save(self, path: Path) -> None:
        storage.write(Path(path), self.kind, self.source_vocabulary, self.target_vocabulary, self.table)

    @classmethod
    def load(cls, path: Path) -> "Aligner":
        """Read a table file, or the one inside a data or model folder."""
        path = Path(path)
        if path.is_dir():
            if not (path / TABLE_FILE).exists():
                raise InputError(f"{path} holds no alignment table ({TABLE_FILE})")
            path /= TABLE_FILE
        return cls(*storage.read(path))


def choose_aligner(kind: str = "auto", binary: Path | None = None) -> Path | None:
    """The fast_align binary to run, or None for the built-in aligner."""
    if kind not in KINDS:
        raise InputError(f"unknown aligner {kind!r}; choose from {', '.join(KINDS)}")
    if kind == "builtin":
        if binary is not None:
            raise InputError("--aligner builtin runs no binary; leave out either it or --fast-align")
        return None
    if binary is not None:
        # Absolute first, because Path drops the "./" that keeps a name from being sought on PATH.
        if not (found := shutil.which(Path(binary).absolute()) or shutil.which(binary)):
            raise InputError(f"--fast-align {binary} is not an executable file")
    elif not (found := shutil.which("fast_align")) and kind == "fast_align":
        raise InputError("fast_align is not on PATH; name it with --fast-align, or use --aligner builtin")
    return Path(found).absolute() if found else None


def train_aligner(
    pairs: Iterable[Pair], kind: str = "auto", binary: Path | None = None
) -> tuple[Aligner, Links]:
    """Train on a stream of (source, target) lines, read once. Returns the model and their links."""
    binary = choose_aligner(kind, binary)
    source, target = Vocabulary(), Vocabulary()
    corpus = encode(pairs, source, target)
    floor = unseen_floor(corpus)
    if binary and len(corpus.target.words):  # with no words at all, the binary divides by zero
        kind = "fast_align"
        table, links = external.train(corpus, binary, floor)
    else:
        kind = "builtin"
        table, links = builtin.train(corpus)
    return Aligner(kind, ClosedVocabulary(source), ClosedVocabulary(target), table.pruned(floor)), links
