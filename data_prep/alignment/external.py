"""Training with the fast_align binary. It sees word ids only, and no empty sentence."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from data_prep.alignment.corpus import NULL, Corpus, Sentences, starts_of
from data_prep.alignment.links import NO_LINK, Links
from data_prep.alignment.table import Table
from data_prep.common.errors import InputError

_ENTRY = np.dtype([("source", np.int32), ("target", np.int32), ("log_prob", np.float32)])
# By default -p drops every entry below the fourth power of its row's best, which changes links.
_KEEP_ALL = ["-t", "-1e9"]


def train(corpus: Corpus, binary: Path, floor: np.ndarray) -> tuple[Table, Links]:
    """Run the binary, and return its links and its table without the entries below `floor`."""
    with tempfile.TemporaryDirectory(prefix="fast_align-") as folder:
        text, table, links = (Path(folder, name) for name in ("text", "table", "links"))
        with text.open("w") as file:
            pairs = zip(_lines(corpus.source), _lines(corpus.target), strict=True)
            file.writelines(f"{source} ||| {target}\n" for source, target in pairs if source)
        log = _run(binary, ["-i", str(text), "-d", "-o", "-v", "-p", str(table), *_KEEP_ALL], links)
        try:
            return _read_table(table, corpus, floor, _final_tension(log)), _read_links(links, corpus)
        except (OSError, ValueError, IndexError) as error:
            raise _failure(binary, f"its output is not fast_align's ({error})") from error


def _lines(sentences: Sentences) -> Iterator[str]:
    for start, stop in pairwise(sentences.starts):
        yield " ".join(map(str, sentences.words[start:stop].tolist()))


def _run(binary: Path, arguments: list[str], output: Path) -> str:
    try:
        with output.open("wb") as file:
            done = subprocess.run(
                [binary, *arguments], stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE
            )
    except OSError as error:
        raise _failure(binary, error.strerror or str(error)) from error
    log = done.stderr.decode(errors="replace").strip()
    if code := done.returncode:
        status = f"exit status {code}" if code > 0 else f"killed by signal {-code}"
        raise _failure(binary, f"{status} ({log.splitlines()[-1].strip()})" if log else status)
    return log


def _failure(binary: Path, reason: str) -> InputError:
    return InputError(f"{binary} failed: {reason}; --aligner builtin needs no binary")


def _final_tension(log: str) -> float:
    if not (values := re.findall(r"final tension: ([\d.]+)", log)):
        raise ValueError("no tension in the log")
    return float(values[-1])


def _read_table(path: Path, corpus: Corpus, floor: np.ndarray, tension: float) -> Table:
    parts = []
    with path.open() as file:
        while lines := file.readlines(1 << 22):
            part = np.loadtxt([line.replace("<eps>", str(NULL)) for line in lines], _ENTRY, ndmin=1)
            parts.append(part[part["log_prob"] > floor[part["source"]]])
    entries = np.concatenate([np.empty(0, _ENTRY), *parts])
    entries = entries[np.lexsort((entries["source"], entries["target"]))]
    starts = starts_of(np.bincount(entries["target"], minlength=corpus.target.vocabulary_size))
    table = Table(starts, entries["source"].copy(), entries["log_prob"].copy(), floor, tension)
    if not parts or not table.fits(corpus.source.vocabulary_size, corpus.target.vocabulary_size):
        raise ValueError("the table does not match the text")
    return table


def _read_links(path: Path, corpus: Corpus) -> Links:
    positions = np.full(len(corpus.target.words), NO_LINK, np.int16)
    starts, source_lengths = corpus.target.starts, corpus.source.lengths
    with path.open() as file:
        for pair, line in zip(np.flatnonzero(source_lengths), file, strict=True):
            numbers = list(map(int, line.replace("-", " ").split()))
            if max(numbers[::2], default=0) >= source_lengths[pair]:
                raise ValueError("a link lies outside its sentence")
            positions[starts[pair] : starts[pair + 1]][numbers[1::2]] = numbers[::2]
    return Links(corpus, positions)
