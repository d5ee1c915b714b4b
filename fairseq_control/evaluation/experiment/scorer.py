"""Measures translations of one corpus. Variants often agree on a sentence, so each text is measured once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from data_prep import politeness
from data_prep.annotate.annotator import Annotator, politeness_values
from fairseq_control.evaluation.bootstrap import Scores, percent, share_counts
from fairseq_control.evaluation.corpus import Corpus, Lines, Rows
from fairseq_control.evaluation.measures import monotonicity
from fairseq_control.evaluation.measures.bleu import Metric, bleu_metric
from fairseq_control.evaluation.measures.chrf import chrf_metric
from fairseq_control.evaluation.measures.politeness import REGISTER_OF, registers


def quality_metrics(lang: str) -> dict[str, Metric]:
    return {"bleu": bleu_metric(lang), "chrf": chrf_metric()}


class Scorer:
    """A test or dev set with its measures. All systems share it, and so its annotator and alignment table."""

    def __init__(self, corpus: Corpus, annotator: Annotator, can_align: bool) -> None:
        self.corpus, self.rows, self.annotator, self.can_align = corpus, corpus.rows, annotator, can_align
        self.lang = annotator.target_lang
        self.references = dict(enumerate(corpus.references))
        self.metrics = quality_metrics(self.lang)
        has_annotator = politeness.has_annotator(self.lang, annotator.rules)
        self.levels = politeness.levels(self.lang, annotator.rules) if has_annotator else {}
        self.levels_with_register = [level for level in self.levels if level in REGISTER_OF]
        self._known: dict[str, dict[tuple[int, str], Any]] = defaultdict(dict)

    @cached_property
    def rows_by_level(self) -> dict[str, list[int]]:
        """The rows, grouped by the politeness level of their reference."""
        labels = self.labels(self.references, self.rows) if self.levels else []
        return {level: [row for row, label in enumerate(labels) if label == level] for level in self.levels}

    def rows_in(self, *registers: str) -> list[int]:
        """The rows whose reference is in one of these registers."""
        levels = [level for level in self.levels if REGISTER_OF.get(level) in registers]
        return sorted(row for level in levels for row in self.rows_by_level[level])

    @property
    def rows_with_register(self) -> list[int]:
        return self.rows_in("polite", "informal")

    def quality(self, name: str, translations: Sequence[Lines], rows: Rows, system: str = "") -> Scores:
        """The metric `name`, bleu or chrf, of each model's translations of these rows."""
        metric = self.metrics[name]

        def measure(rows: Rows, texts: list[str]) -> np.ndarray:
            return metric.counts(texts, [self.references[row] for row in rows])

        return Scores([self._cached(name, measure, x, rows) for x in translations], metric.score, system)

    def labels(self, lines: Lines, rows: Rows) -> list[str]:
        """The politeness level of each of these rows."""

        def measure(rows: Rows, texts: list[str]) -> np.ndarray:
            return politeness_values(self.lang, self.annotator.rules, self._pairs(rows, texts))

        level_of = {value: level for level, value in self.levels.items()}
        return [level_of[value] for value in self._cached("politeness", measure, lines, rows).tolist()]

    def register_share(self, register: str, translations: Sequence[Lines], system: str) -> Scores:
        """Each model's percentage of outputs in this register, of the rows whose reference has any."""
        rows = self.rows_with_register
        counts = [share_counts(registers(self.labels(lines, rows)) == register) for lines in translations]
        return Scores(counts, percent, system)

    def reordering(self, lines: Lines, rows: Rows) -> np.ndarray:
        """δ and the number of words, for each of these rows."""

        def measure(rows: Rows, texts: list[str]) -> np.ndarray:
            return monotonicity.reordering(self.annotator, self._pairs(rows, texts))

        return self._cached("monotonicity", measure, lines, rows).reshape(-1, 2)

    def _pairs(self, rows: Rows, texts: list[str]) -> list[tuple[str, str]]:
        return [(self.corpus.sources[row], text) for row, text in zip(rows, texts, strict=True)]

    def _cached(
        self, name: str, measure: Callable[[Rows, list[str]], np.ndarray], lines: Lines, rows: Rows
    ) -> np.ndarray:
        known, keys = self._known[name], [(row, lines[row]) for row in rows]
        if new := [key for key in keys if key not in known]:
            known.update(zip(new, measure([row for row, _ in new], [text for _, text in new]), strict=True))
        return np.array([known[key] for key in keys])
