"""The part of `prepare` that looks at one pair at a time, spread over all cores."""

import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from data_prep.annotate.annotator import CHUNK_LINES, politeness_values, word_pairs
from data_prep.annotate.length import character_ratios, length_ratios
from data_prep.common.binarised import Sentences
from data_prep.common.errors import InputError
from data_prep.common.subwords import Vocabulary
from data_prep.common.text import Pair, chunked
from data_prep.prepare.parallel import Indices
from data_prep.prepare.settings import PrepareSettings


class Encoded(NamedTuple):
    words: list[Pair]  # for the aligner
    source: Sentences
    target: Sentences
    values: dict[str, np.ndarray]
    dropped: Counter[str]
    is_kept: np.ndarray


@dataclass(frozen=True)
class Encoder:
    """Turns a chunk of pairs into subwords, drops the unusable ones and annotates the rest."""

    settings: PrepareSettings
    vocabulary: Vocabulary
    attributes: Sequence[str]

    def __call__(self, rows: Sequence[Pair | Indices], filtered: bool, annotated: bool = True) -> Encoded:
        pairs, sources, targets = self._text_and_indices(rows)
        filtered &= not self.settings.binarised  # so that a model sees the same pairs as its stock baseline
        reasons = list(map(self._drop_reason, sources, targets)) if filtered else [None] * len(pairs)
        dropped, keep = Counter(filter(None, reasons)), [not reason for reason in reasons]
        pairs = list(compress(pairs, keep))
        sources, targets = list(compress(sources, keep)), list(compress(targets, keep))
        attributes = self.attributes if annotated else ()
        values = {"length": length_ratios(sources, targets)} if "length" in attributes else {}
        if "characters" in attributes:
            values["characters"] = character_ratios(pairs)
        source_lang, target_lang = self.settings.source_lang, self.settings.target_lang
        if "politeness" in attributes:
            values["politeness"] = politeness_values(target_lang, self.settings.politeness_rules, pairs)
        words = word_pairs(source_lang, target_lang, pairs) if "monotonicity" in attributes else []
        return Encoded(words, Sentences.of(sources), Sentences.of(targets), values, dropped, np.array(keep))

    def _text_and_indices(
        self, rows: Sequence[Pair | Indices]
    ) -> tuple[list[Pair], list[list[int]], list[list[int]]]:
        """The pairs as text, and the indices of each side. A chunk's rows all have one form."""
        vocabulary = self.vocabulary
        if split := [row for row in rows if isinstance(row, Indices)]:
            return [x.text(vocabulary) for x in split], [x.source for x in split], [x.target for x in split]
        pairs = [row for row in rows if not isinstance(row, Indices)]
        sources, targets = (vocabulary[side].encode([pair[side] for pair in pairs]) for side in (0, 1))
        return pairs, sources, targets

    def _drop_reason(self, source: Sequence[int], target: Sequence[int]) -> str | None:
        shorter, longer = sorted((len(source), len(target)))
        if not shorter:
            return "an empty side"
        if longer > self.settings.max_length:
            return f"over {self.settings.max_length} subwords"
        if longer > self.settings.max_ratio * shorter:
            return f"a length ratio over {self.settings.max_ratio:g}"
        return None


class EncoderPool(ProcessPoolExecutor):
    def __init__(self, encoder: Encoder, workers: int) -> None:
        encoder([("a", "a")], filtered=False)  # loads spaCy once, for forked workers to share
        super().__init__(workers, initializer=_start_worker, initargs=(encoder,))
        self._ahead = 2 * workers

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if broken := self._broken:
            self._call_queue._reader.close()  # type: ignore[attr-defined]  # else Python 3.10 waits forever
        self.shutdown()
        if broken:
            raise InputError(
                "a worker was killed, perhaps for lack of memory; try fewer --workers"
            ) from error

    def encode(self, rows: Iterable[Pair | Indices], filtered: bool, annotated: bool) -> Iterator[Encoded]:
        """Yield the encoded chunks in order. Unlike `map`, this reads only a few chunks ahead."""
        pending: deque[Future[Encoded]] = deque()
        for chunk in chunked(rows, CHUNK_LINES):
            pending.append(self.submit(_encode, chunk, filtered, annotated))
            if len(pending) > self._ahead:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


_encoder: Encoder


def _start_worker(encoder: Encoder) -> None:
    global _encoder
    _encoder = encoder
    tie_to_parent()


def tie_to_parent() -> None:
    """Make this worker process leave signals to its parent, and end when the parent does."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a pool would catch the parent's SystemExit
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """If the parent is killed, nothing else would ever stop a worker."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _encode(rows: Sequence[Pair | Indices], filtered: bool, annotated: bool) -> Encoded:
    return _encoder(rows, filtered, annotated)
