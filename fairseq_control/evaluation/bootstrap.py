"""Scores over sentences and seeds, with bootstrap intervals and paired tests.

A measure turns each sentence into a row of counts, and the sum of the rows into a score. A resample then
needs only another sum.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

RESAMPLES, SEED = 1000, 12345  # as in sacreBLEU
ALPHA = 0.05  # an interval leaves out this share of the resamples
DIGITS = 4  # after the point, in JSON

Json = dict[str, Any]


class Scores:
    """One measure of one system. `counts` has a table for each model, with a row for each sentence."""

    def __init__(
        self, counts: Sequence[np.ndarray], score: Callable[[np.ndarray], float], system: str = ""
    ) -> None:
        self.counts, self.score, self.system = np.array(counts, np.float64), score, system
        self.values = np.array([score(table.sum(0)) if len(table) else math.nan for table in self.counts])

    def summary(self, interval: bool = False) -> Json:
        """The mean and deviation over the models, and on request the 95% interval of the mean."""
        summary = summarise(self.values)
        return summary | {"interval": _interval(_defined(self._resampled))} if interval else summary

    def summary_against(self, baseline: "Scores") -> Json:
        """The summary, with the difference from the baseline unless this is the baseline."""
        difference = None if self is baseline else self.against(baseline)
        return self.summary(interval=True) | {"against_baseline": difference}

    def against(self, baseline: "Scores") -> Json:
        """The difference by paired bootstrap, with its 95% interval and its two-sided p-value.

        Both come from the same resamples, so p is below 0.05 exactly if the interval excludes zero.
        """
        # Round first, so that no resample counts as above zero and then is written as zero.
        resampled = _defined(np.round(self._resampled - baseline._resampled, DIGITS))
        difference = number(self.values.mean() - baseline.values.mean())
        interval = None if difference is None else _interval(resampled)
        in_tail = np.minimum(np.count_nonzero(resampled <= 0), np.count_nonzero(resampled >= 0))
        return {
            "difference": difference,
            "interval": interval,
            "p_value": float(_p_value(in_tail, resampled.size)) if interval else None,
        }

    @cached_property
    def _resampled(self) -> np.ndarray:
        models, size = self.counts.shape[:2]
        if not size:
            return np.full(RESAMPLES, math.nan)
        # All systems draw the same sentences, which pairs them. Their seeds are unrelated.
        sentences = np.random.default_rng(SEED)
        seeds = np.random.default_rng([SEED, zlib.crc32(ascii(self.system).encode())])
        means = []
        for chosen in seeds.integers(models, size=(RESAMPLES, models)):
            totals = np.bincount(sentences.integers(size, size=size), minlength=size) @ self.counts
            means.append(sum(self.score(totals[model]) for model in chosen) / models)
        return np.array(means)


def summarise(values: Sequence[float] | np.ndarray) -> Json:
    """The mean and standard deviation of a value for each model."""
    return {
        "mean": number(np.mean(values)),
        "sd": number(np.std(values, ddof=1)) if len(values) > 1 else None,
        "values": [number(value) for value in values],
    }


def number(value: Any) -> float | None:
    """A value rounded for JSON, with None in the place of NaN, and no negative zero."""
    return round(float(value), DIGITS) + 0.0 if math.isfinite(value) else None


def ratio(totals: Sequence[float] | np.ndarray) -> float:
    """The first total over the second, or NaN if the second is zero."""
    return totals[0] / totals[1] if totals[1] else math.nan


def percent(totals: Sequence[float] | np.ndarray) -> float:
    return 100 * ratio(totals)


def share_counts(hits: Sequence[bool] | np.ndarray) -> np.ndarray:
    """Counts whose `percent` is the share of hits."""
    return np.column_stack([hits, np.ones(len(hits))])


def _defined(resampled: np.ndarray) -> np.ndarray:
    return resampled[np.isfinite(resampled)]


def _p_value(in_tail: np.ndarray | np.integer, resamples: int) -> np.ndarray:
    """The p-value if so many resamples reach zero, rounded up to the three digits that the report shows."""
    return np.minimum(np.ceil(1000 * (2 * in_tail + 1) / (resamples + 1)) / 1000, 1)


def _interval(resampled: np.ndarray) -> list[float | None] | None:
    """The values that the p-value would not reject, or None if there are too few resamples to reject any."""
    rank = np.count_nonzero(_p_value(np.arange(resampled.size), resampled.size) < ALPHA)
    ordered = np.sort(resampled)
    return [number(ordered[rank - 1]), number(ordered[-rank])] if rank else None
