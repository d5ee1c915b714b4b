"""Measuring translations of one corpus. Settings often agree on a sentence, so each text is measured once."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from data_prep import politeness
from data_prep.annotate.annotator import Annotator, politeness_values
from fairseq_control.evaluation import monotonicity
from fairseq_control.evaluation.bootstrap import Scores
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.politeness import REGISTER_OF
from fairseq_control.evaluation.quality import METRICS, Metric

Lines = Mapping[int, str]  # one model's translations under one setting, by row of the corpus
Rows = Sequence[int]


class Judge:
    """All systems get the same judge, so that they share their splits and their alignment table."""

    def __init__(self, corpus: Corpus, annotator: Annotator, aligns: bool) -> None:
        self.corpus, self.annotator, self.aligns = corpus, annotator, aligns
        self.lang = annotator.target_lang
        self.references = dict(enumerate(corpus.references))
        self.metrics = {name: Metric(name, self.lang) for name in METRICS}
        self.levels = politeness.levels(self.lang) if self.lang in politeness.languages() else {}
        self.marked_levels = [level for level in self.levels if level in REGISTER_OF]
        self._known: dict[str, dict[tuple[int, str], Any]] = defaultdict(dict)

    @cached_property
    def splits(self) -> dict[str, list[int]]:
        """Rows by the politeness level of their reference."""
        labels = self.labels(self.references, self.corpus.rows) if self.levels else []
        return {level: [row for row, label in enumerate(labels) if label == level] for level in self.levels}

    def rows_in(self, *registers: str) -> list[int]:
        return sorted(
            row for level, rows in self.splits.items() if REGISTER_OF.get(level) in registers for row in rows
        )

    @property
    def marked(self) -> list[int]:
        """Rows whose reference is polite or informal."""
        return self.rows_in("polite", "informal")

    def quality(self, name: str, outputs: Sequence[Lines], rows: Rows, system: str = "") -> Scores:
        metric = self.metrics[name]

        def measure(rows: Rows, texts: list[str]) -> np.ndarray:
            return metric.counts(texts, [self.references[row] for row in rows])

        return Scores([self._measure(name, measure, lines, rows) for lines in outputs], metric.score, system)

    def labels(self, lines: Lines, rows: Rows) -> list[str]:
        def measure(rows: Rows, texts: list[str]) -> np.ndarray:
            return politeness_values(self.lang, self.annotator.rules, self._pairs(rows, texts))

        level_of = {value: level for level, value in self.levels.items()}
        return [level_of[value] for value in self._measure("politeness", measure, lines, rows).tolist()]

    def order(self, lines: Lines, rows: Rows) -> np.ndarray:
        def measure(rows: Rows, texts: list[str]) -> np.ndarray:
            return monotonicity.measure(self.annotator, self._pairs(rows, texts))

        return self._measure("monotonicity", measure, lines, rows).reshape(-1, 2)

    def _pairs(self, rows: Rows, texts: list[str]) -> list[tuple[str, str]]:
        return [(self.corpus.sources[row], text) for row, text in zip(rows, texts, strict=True)]

    def _measure(
        self, name: str, measure: Callable[[Rows, list[str]], np.ndarray], lines: Lines, rows: Rows
    ) -> np.ndarray:
        known, keys = self._known[name], [(row, lines[row]) for row in rows]
        if new := [key for key in keys if key not in known]:
            known.update(zip(new, measure([row for row, _ in new], [text for _, text in new]), strict=True))
        return np.array([known[key] for key in keys])
