"""Translating any number of sentences: in batches of one length, on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from data_prep.errors import InputError
from fairseq_control.controls import resolve
from fairseq_control.decoding.beam import Backend, Hypotheses
from fairseq_control.decoding.controlled import generate
from fairseq_control.decoding.options import Bounds, SearchOptions
from fairseq_control.dials import Dials
from fairseq_control.request import Request

USUAL_LENGTH = 50  # subwords; longer sentences come in smaller batches, which bounds memory


@dataclass(frozen=True)
class Searcher:
    backend: Backend
    dials: Dials

    def limit(self, source: Sequence[int]) -> int:
        """fairseq stops at 200 subwords, which would cut the translation of a long sentence."""
        return min(max(200, 3 * len(source)), self.backend.max_target)

    def __call__(
        self,
        sources: Sequence[Sequence[int]],
        settings: Sequence[Sequence[Request]],
        options: SearchOptions,
        bounds: Bounds | None = None,
        judge: Sequence[Request] = (),
    ) -> list[Hypotheses]:
        """Results for each setting, which has a request for each sentence. An empty source gets none.

        An additive model encodes each sentence once, however many settings there are. With `judge`, each
        hypothesis also gets "judged": the log-probabilities of its tokens under those requests.
        """
        results: list[Hypotheses] = [[[] for _ in sources] for _ in settings]

        def translate(rows: list[int]) -> None:
            chosen = [sources[row] for row in rows]
            limits, own_bounds = np.array(list(map(self.limit, chosen))), bounds and bounds.of(rows)
            batch = self.backend.open(chosen)
            search = partial(batch.search, options=options, limits=limits, bounds=own_bounds)
            for requests, result in zip(settings, results, strict=True):
                found = generate(search, chosen, self.dials, [requests[row] for row in rows], _no_oracle)
                for row, outputs in zip(rows, found, strict=True):
                    result[row] = outputs
                if judge:
                    controls = resolve(self.dials, [judge[row] for row in rows], _no_oracle, _no_oracle)
                    scores = batch.score(controls, [[x["tokens"].tolist() for x in own] for own in found])
                    for output, own in zip(chain(*found), chain(*scores), strict=True):
                        output["judged"] = own

        batches = list(self._batches(sources, options))
        if min(len(batches), self.backend.workers) <= 1:
            list(map(translate, batches))
        else:
            with ThreadPoolExecutor(self.backend.workers) as pool:
                list(pool.map(translate, batches))
        return results

    def _batches(self, sources: Sequence[Sequence[int]], options: SearchOptions) -> Iterator[list[int]]:
        """The longest first, so that the workers end together."""
        size = self.backend.batch_size // (options.beam if options.margin == np.inf else min(options.beam, 2))
        rows = sorted(
            (row for row, source in enumerate(sources) if source), key=lambda row: -len(sources[row])
        )
        tokens = min(
            size * USUAL_LENGTH, 1 + sum(len(source) + 1 for source in sources) // self.backend.workers
        )
        start = 0
        while start < len(rows):
            count = max(1, min(size, tokens // (len(sources[rows[start]]) + 1)))
            yield rows[start : start + count]
            start += count


def _no_oracle(_: object) -> np.ndarray:
    raise InputError("oracle needs references: give --references FILE, or references= in Python")
