"""Translating any number of sentences: in batches of one length, on all cores."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import Request
from fairseq_control.controls.values import resolve
from fairseq_control.search.backend import Backend, Batch
from fairseq_control.search.beam import Hypotheses, is_stopped
from fairseq_control.search.constrained import MIN_BEAM, ConstrainedBatch, Constraint
from fairseq_control.search.controlled import generate
from fairseq_control.search.options import USUAL_LENGTH, SearchOptions, Stops
from fairseq_control.search.reader import Part, Reader, Rows


@dataclass(frozen=True)
class Searcher:
    """Searches any number of sentences on one backend."""

    backend: Backend
    dials: Dials
    reader: Reader | None = None

    def __call__(
        self,
        sources: Sequence[Sequence[int]],
        variants: Sequence[Sequence[Request]],
        options: SearchOptions,
        judge: Sequence[Request] = (),
        constraints: Sequence[Constraint] = (),
    ) -> list[Hypotheses]:
        """The hypotheses of each variant, which has a request for each sentence. An empty source gets none.

        An additive model encodes each sentence once, however many variants there are. Each hypothesis says
        whether it "is_cut". With `judge`, it also gets "judged": its log-probabilities under those requests,
        unless they are the ones under which it was searched. With `constraints`, each sentence has one.
        """
        results: list[Hypotheses] = [[[] for _ in sources] for _ in variants]
        # Subtitles and software strings repeat themselves. Only the first of equal inputs is searched.
        first: dict[Hashable, int] = {}
        requested = ([tuple(x.items()) for x in own] for own in (*variants, judge) if own)
        keys = zip(map(tuple, sources), *requested, *filter(None, [constraints]), strict=True)
        originals = [first.setdefault(key, row) for row, key in enumerate(keys)]

        def open_batch(rows: list[int]) -> Batch:
            chosen = [sources[row] for row in rows]
            if constraints:
                return ConstrainedBatch(self.backend, chosen, [constraints[row] for row in rows])
            return self.backend.open(chosen)

        def translate(rows: list[int]) -> None:
            chosen = [sources[row] for row in rows]
            stops = self._stops(chosen, options)
            batch = open_batch(rows)
            search = partial(batch.search, options=options, stops=stops)

            def part(some: Rows) -> Part:
                own = [chosen[x] for x in some]
                opened = open_batch([rows[x] for x in some])
                return Part(
                    partial(opened.search, options=options, stops=self._stops(own, options)), opened.score
                )

            for requests, result in zip(variants, results, strict=True):
                asked = [requests[row] for row in rows]
                found = generate(search, chosen, self.dials, asked, _no_oracle, self.reader, part)
                for row, outputs in zip(rows, found, strict=True):
                    result[row] = outputs
                _mark_cut(found, stops)
                if judge and any(judge[row] != requests[row] for row in rows):
                    controls = resolve(self.dials, [judge[row] for row in rows], _no_oracle, _no_oracle)
                    scores = batch.score(controls, [[x["tokens"].tolist() for x in own] for own in found])
                    for output, own in zip(chain(*found), chain(*scores), strict=True):
                        output["judged"] = own

        # A pruned search holds about two hypotheses a sentence. Greedy search has as many sources to hold.
        width = max(options.beam, 2) if options.margin == np.inf else 2
        batches = self._batches(sources, first.values(), max(width, MIN_BEAM) if constraints else width)
        if self.backend.workers == 1 or len(first) == 1:
            for rows in batches:
                self._within_memory(translate, rows)
        else:
            with self.backend.in_parallel(), ThreadPoolExecutor(self.backend.workers) as pool:
                list(pool.map(translate, batches))
        return [[result[row] for row in originals] for result in results]

    def _within_memory(self, translate: Callable[[list[int]], None], rows: list[int]) -> None:
        """If a device runs out of memory, this batch is split, and later ones are half as large."""
        try:
            return translate(rows)
        except self.backend.memory_errors as error:
            if len(rows) == 1:
                raise InputError("the GPU has too little free memory for one sentence; try --cpu") from error
        # Outside the handler, whose traceback would keep the failed batch in memory.
        self.backend.batch_size = max(1, self.backend.batch_size // 2)
        for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
            self._within_memory(translate, half)

    def _stops(self, sources: Sequence[Sequence[int]], options: SearchOptions) -> Stops:
        """fairseq stops at 200 subwords, which would cut the translation of a long sentence."""
        lengths = np.array(list(map(len, sources)))
        always = np.minimum(np.maximum(200, 3 * lengths), self.backend.max_target)
        return Stops(always, always if options.margin == np.inf else lengths * 3 // 2 + 10)

    def _batches(
        self, sources: Sequence[Sequence[int]], wanted: Iterable[int], width: int
    ) -> Iterator[list[int]]:
        """Rows of about one length. The longest come first, so that the workers end together.

        `width` is how many hypotheses a sentence has.
        """
        rows = sorted((row for row in wanted if sources[row]), key=lambda row: -len(sources[row]))
        share = 1 + sum(len(sources[row]) + 1 for row in rows) // self.backend.workers
        share = max(share, self.backend.batch_size)  # tokens; workers with less would only wait for the GIL
        start = 0
        while start < len(rows):
            size, length = self.backend.batch_size // width, len(sources[rows[start]]) + 1
            count = max(1, min(size, min(size * USUAL_LENGTH, share) // length))
            yield rows[start : start + count]
            start += count


def _mark_cut(found: Hypotheses, stops: Stops) -> None:
    for row, (outputs, least) in enumerate(zip(found, np.minimum(*stops).tolist(), strict=True)):
        for output in outputs:
            words = output["tokens"][:-1]
            output["is_cut"] = (
                len(words) >= least and is_stopped(np.array([words.tolist()]), stops, np.array([row]))[0]
            )


def _no_oracle(_: object) -> np.ndarray:
    raise InputError("oracle needs references: give --references FILE, or references= in Python")
