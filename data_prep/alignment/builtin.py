"""`fast_align -d -o -v` in Python: IBM model 2 with a diagonal prior (Dyer, Chahuneau and Smith, 2013)."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tqdm import trange

from data_prep.alignment import kernels
from data_prep.alignment.corpus import Corpus, starts_of
from data_prep.alignment.links import Links
from data_prep.alignment.table import Table
from data_prep.alignment.tension import INITIAL_TENSION, TensionFitter
from data_prep.common.hardware import cores

UPDATES = 4  # the binary's fifth iteration only writes the links


def train(corpus: Corpus) -> tuple[Table, Links]:
    passes, fitter = _Passes(corpus), TensionFitter(corpus)
    table = passes.uniform_table()
    for update in trange(UPDATES, desc="aligning", unit="pass", disable=None, leave=False):
        distance = passes.update(table)
        if update > 0:
            table = table._replace(tension=fitter.fit(table.tension, distance))
    return table, passes.links(table)


def align(corpus: Corpus, table: Table) -> Links:
    return _Passes(corpus).links(table)


class _Passes:
    """Runs the kernels over a corpus, on all cores."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.found = kernels.find_occurrences(corpus.target)
        # Ranges of target words with about equal numbers of occurrences. Eight per core balance the load.
        shares = np.linspace(0, len(corpus.target.words), 8 * cores(), endpoint=False)
        cuts = np.searchsorted(self.found.starts, shares)
        self.runs = [run for run in np.split(np.arange(corpus.target.vocabulary_size), cuts) if len(run)]

    def uniform_table(self) -> Table:
        """The starting table, with an entry for every source and target word that occur in the same pair."""
        source = self.corpus.source
        sizes = np.zeros(self.corpus.target.vocabulary_size, np.int64)
        self._each(lambda run: kernels.list_partners(run, source, self.found, sizes, np.empty(0, np.int32)))
        starts = starts_of(sizes)
        sources = np.empty(starts[-1], np.int32)
        self._each(
            lambda run: kernels.list_partners(run, source, self.found, sizes, sources[starts[run[0]] :])
        )
        floor = np.full(source.vocabulary_size, -np.inf, np.float32)
        return Table(starts, sources, np.zeros(len(sources), np.float32), floor, INITIAL_TENSION)

    def update(self, table: Table) -> float:
        """One round of EM, in place. Returns a target word's mean distance from the diagonal."""
        source, target, decay = self.corpus.source, self.corpus.target, self._decay(table.tension)
        distances = np.zeros(target.vocabulary_size)
        self._each(lambda run: kernels.count_links(run, source, target, self.found, table, decay, distances))
        totals = kernels.log_totals(table)
        self._each(lambda run: kernels.normalise(run, table, totals))
        return float(distances.sum()) / max(len(target.words), 1)

    def links(self, table: Table) -> Links:
        source, target, decay = self.corpus.source, self.corpus.target, self._decay(table.tension)
        floor = np.exp(table.floor, dtype=np.float64)
        positions = np.empty(len(target.words), np.int16)
        self._each(
            lambda run: kernels.best_links(run, source, target, self.found, table, decay, floor, positions)
        )
        return Links(self.corpus, positions)

    def _decay(self, tension: float) -> np.ndarray:
        """exp(∓tension·i/n) at `[0 or 1, n, i - 1]`: the prior is a product of two, and needs no exp."""
        longest = max(side.lengths.max(initial=1) for side in (self.corpus.source, self.corpus.target))
        numbers = np.arange(longest + 1)
        relative = np.minimum((numbers + 1) / np.maximum(numbers, 1)[:, None], 1)
        return np.exp([-tension * relative, tension * relative])

    def _each(self, work: Callable[[np.ndarray], None]) -> None:
        # Plain threads, because numba's own pool is unsafe beside fork and other OpenMP runtimes.
        with ThreadPoolExecutor(cores()) as pool:
            list(pool.map(work, self.runs))
