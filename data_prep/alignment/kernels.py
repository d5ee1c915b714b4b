"""The compiled loops.

They visit the corpus by target word, not by sentence. All occurrences of a word need the same column
of the table, which is spread into a dense array once. So no look-up needs a hash table, and threads
that take different words never write to the same place: results do not depend on their number.

numba renews its cache only when this file changes, and compiles imported constants in.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from data_prep.alignment.corpus import NULL, Sentences
from data_prep.alignment.links import NO_LINK
from data_prep.alignment.table import NULL_PROBABILITY, Table

ALPHA = 0.01  # of the Dirichlet prior

inlined = njit(inline="always", error_model="numpy")


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and cache the code if numba finds a folder that it can write to."""
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # the package and the home folder are both read-only
        return njit(function, nogil=True, error_model="numpy")


class Occurrences(NamedTuple):
    """Where each target word stands. Word `f` has the rows `starts[f] : starts[f + 1]`."""

    starts: np.ndarray
    pairs: np.ndarray
    positions: np.ndarray


@kernel
def find_occurrences(target: Sentences) -> Occurrences:
    starts = np.zeros(target.vocabulary_size + 1, np.int64)
    for word in target.words:
        starts[word + 1] += 1
    for word in range(target.vocabulary_size):
        starts[word + 1] += starts[word]
    free = starts.copy()
    pairs = np.empty(len(target.words), np.int32)
    positions = np.empty(len(target.words), np.int16)
    for pair in range(len(target.starts) - 1):
        for j in range(target.starts[pair + 1] - target.starts[pair]):
            word = target.words[target.starts[pair] + j]
            pairs[free[word]] = pair
            positions[free[word]] = j
            free[word] += 1
    return Occurrences(starts, pairs, positions)


@kernel
def list_partners(
    words: np.ndarray, source: Sentences, found: Occurrences, sizes: np.ndarray, partners: np.ndarray
) -> None:
    """Count the source words that each target word meets. List them too, unless `partners` is empty."""
    last_met = np.full(source.vocabulary_size, -1, np.int32)
    entry = 0
    for word in words:
        if found.starts[word] == found.starts[word + 1]:
            continue
        first = entry
        if len(partners):
            partners[entry] = NULL
        entry += 1
        for pair in found.pairs[found.starts[word] : found.starts[word + 1]]:
            for token in range(source.starts[pair], source.starts[pair + 1]):
                partner = source.words[token]
                if last_met[partner] != word:
                    last_met[partner] = word
                    if len(partners):
                        partners[entry] = partner
                    entry += 1
        sizes[word] = entry - first


@kernel
def count_links(
    words: np.ndarray,
    source: Sentences,
    target: Sentences,
    found: Occurrences,
    table: Table,
    decay: np.ndarray,
    distances: np.ndarray,
) -> None:
    """The E step. Overwrites the words' log probabilities with expected counts, to save memory."""
    column = np.zeros(source.vocabulary_size)
    counts = np.zeros(source.vocabulary_size)
    scores = np.empty(decay.shape[1])
    for word in words:
        for entry in range(table.starts[word], table.starts[word + 1]):
            column[table.sources[entry]] = math.exp(np.float64(table.log_probs[entry]))
            counts[table.sources[entry]] = 0.0
        distance = 0.0
        for row in range(found.starts[word], found.starts[word + 1]):
            pair, j = found.pairs[row], found.positions[row]
            start = source.starts[pair]
            n, m = source.starts[pair + 1] - start, target.starts[pair + 1] - target.starts[pair]
            null, total = _score(source.words, start, n, j, m, column, decay, scores)
            counts[NULL] += null / total
            scale, step, diagonal = 1 / total, 1 / n, j / m  # only here, the binary counts j from 0
            for i in range(n):
                posterior = scores[i] * scale
                counts[source.words[start + i]] += posterior
                distance += posterior * abs((i + 1) * step - diagonal)
        distances[word] = distance
        for entry in range(table.starts[word], table.starts[word + 1]):
            table.log_probs[entry] = counts[table.sources[entry]]


@kernel
def log_totals(table: Table) -> np.ndarray:
    """The normaliser of each source word, while the table holds counts."""
    totals = np.zeros(len(table.floor))
    for entry in range(len(table.sources)):
        totals[table.sources[entry]] += table.log_probs[entry] + ALPHA
    for word in range(len(totals)):
        totals[word] = _digamma(max(totals[word], ALPHA))
    return totals


@kernel
def normalise(words: np.ndarray, table: Table, totals: np.ndarray) -> None:
    """The M step, by variational Bayes. Turns the words' counts back into log probabilities."""
    for entry in range(table.starts[words[0]], table.starts[words[-1] + 1]):
        table.log_probs[entry] = _digamma(table.log_probs[entry] + ALPHA) - totals[table.sources[entry]]


@kernel
def best_links(
    words: np.ndarray,
    source: Sentences,
    target: Sentences,
    found: Occurrences,
    table: Table,
    decay: np.ndarray,
    floor: np.ndarray,
    positions: np.ndarray,
) -> None:
    """Write the likeliest source position of every occurrence of the words."""
    column = floor.copy()
    scores = np.empty(decay.shape[1])
    for word in words:
        if found.starts[word] == found.starts[word + 1]:
            continue
        for entry in range(table.starts[word], table.starts[word + 1]):
            column[table.sources[entry]] = math.exp(np.float64(table.log_probs[entry]))
        for row in range(found.starts[word], found.starts[word + 1]):
            pair, j = found.pairs[row], found.positions[row]
            start = source.starts[pair]
            n, m = source.starts[pair + 1] - start, target.starts[pair + 1] - target.starts[pair]
            best, _ = _score(source.words, start, n, j, m, column, decay, scores)
            position = NO_LINK
            for i in range(n):
                if scores[i] > best:
                    best, position = scores[i], i
            positions[target.starts[pair] + j] = position
        for entry in range(table.starts[word], table.starts[word + 1]):
            column[table.sources[entry]] = floor[table.sources[entry]]


@inlined
def _score(
    words: np.ndarray,
    start: int,
    n: int,
    j: int,
    m: int,
    column: np.ndarray,
    decay: np.ndarray,
    scores: np.ndarray,
) -> tuple[float, float]:
    """Score each source position for target position `j`. Returns the null word's score and the total."""
    mass = total = 0.0
    down, up = decay[0, m, j], decay[1, m, j]
    for i in range(n):
        prior = min(decay[0, n, i] * up, decay[1, n, i] * down)
        scores[i] = prior * column[words[start + i]]
        mass += prior
        total += scores[i]
    # Scaling the null word up is cheaper than normalising the prior.
    null = column[NULL] * mass * (NULL_PROBABILITY / (1 - NULL_PROBABILITY))
    return null, total + null


@inlined
def _digamma(x: float) -> float:
    """ψ(x + 4) by its asymptotic series, brought back by the recurrence. Good to float32."""
    low, high = x * (x + 3), (x + 1) * (x + 2)
    recurrence = (2 * x + 3) * (low + high) / (low * high)
    y = 1 / (x + 4)
    series = y / 2 + y**2 * (1 / 12 - y**2 * (1 / 120 - y**2 / 252))
    return math.log(x + 4) - series - recurrence
