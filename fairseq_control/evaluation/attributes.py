"""The report's section on attributes that have none of their own: the user's, and length in characters."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from data_prep.attribute import Attribute
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, ratio, share_counts
from fairseq_control.evaluation.judge import Judge, Lines
from fairseq_control.evaluation.outputs import Outputs
from fairseq_control.evaluation.plan import DEFAULT, values_to_try
from fairseq_control.evaluation.systems import Model


def reported(models: Sequence[Model]) -> list[tuple[Attribute, Model]]:
    """Each with the first model that has it, whose levels and range count for all."""
    found: dict[str, tuple[Attribute, Model]] = {}
    for model in models:
        for attribute in model.translator.dials.attributes:
            if attribute.is_own or attribute.name == "characters":
                found.setdefault(attribute.name, (attribute, model))
    return list(found.values())


def measure(attribute: Attribute, model: Model, judge: Judge, outputs: Outputs) -> Json:
    corpus, annotator = judge.corpus, model.translator.annotator
    references = corpus.values(annotator, attribute)
    # A dial for labels is judged where the reference has one: elsewhere there may be nothing to show it by.
    rows = np.flatnonzero(~np.isnan(references)).tolist() or list(corpus.rows)

    @cache
    def values(setting: str) -> list[np.ndarray]:
        return [
            annotator.values(attribute.name, [(corpus.sources[row], lines[row]) for row in rows])
            for lines in outputs[setting]
        ]

    def reached(setting: str, value: float) -> Json | None:
        """The percentage at that level, or the mean number."""
        if not annotator.can_measure(attribute):
            return None
        if attribute.levels:
            return Scores(
                [share_counts(x == value) for x in values(setting)], percent, outputs.system
            ).summary(True)
        counts = [np.column_stack([np.nan_to_num(x), ~np.isnan(x)]) for x in values(setting)]
        return Scores(counts, ratio, outputs.system).summary(True)

    def changed(turned: Lines, unasked: Lines) -> np.ndarray:
        return share_counts([turned[row] != unasked[row] for row in rows])

    def row_of(setting: str, value: float) -> Json:
        same = np.flatnonzero(references == value).tolist() if attribute.levels else []
        return {
            "sentences": len(rows),
            "changed": Scores(list(map(changed, outputs[setting], outputs[DEFAULT])), percent).summary(),
            "reached": reached(setting, value),
            "reached_unasked": reached(DEFAULT, value),
            "bleu": judge.quality("bleu", outputs[setting], same or rows).summary(),
            "bleu_unasked": judge.quality("bleu", outputs[DEFAULT], same or rows).summary(),
        }

    return {x: row_of(x, value) if outputs[x] else None for x, value in values_to_try(attribute).items()}
