"""The report's section on attributes that have none of their own: the user's, and length in characters."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from data_prep.common.attribute import Attribute
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, ratio, share_counts
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.judge import Judge, Lines
from fairseq_control.evaluation.outputs import Outputs
from fairseq_control.evaluation.plan import DEFAULT, Plan
from fairseq_control.evaluation.systems import Model


def reported(models: Sequence[Model]) -> list[tuple[Attribute, Model]]:
    """Each with the first model that has it, whose levels and range count for all."""
    found: dict[str, tuple[Attribute, Model]] = {}
    for model in models:
        for attribute in model.translator.dials.attributes:
            if attribute.is_own or attribute.name == "characters":
                found.setdefault(attribute.name, (attribute, model))
    return list(found.values())


def values_to_try(attribute: Attribute) -> dict[str, float]:
    """By setting: each level, or a low, a middle and a high number."""
    numbers = {attribute.shown(x): x for x in (attribute.percentiles[p] for p in (5, 50, 95))}
    return {f"{attribute.name}={text}": value for text, value in (attribute.levels or numbers).items()}


def judged_rows(references: np.ndarray) -> list[int]:
    """Where the reference has no value, a sentence may have nothing to show the attribute by."""
    return np.flatnonzero(~np.isnan(references)).tolist() or list(range(len(references)))


def plan_for(attributes: Sequence[tuple[Attribute, Model]], corpus: Corpus) -> Plan:
    plan: Plan = {DEFAULT: []}
    for attribute, model in attributes:
        rows = judged_rows(corpus.values(model.translator.annotator, attribute))
        plan |= dict.fromkeys(values_to_try(attribute), rows) | {DEFAULT: [*plan[DEFAULT], *rows]}
    return plan


def measure(attribute: Attribute, model: Model, judge: Judge, outputs: Outputs) -> Json:
    corpus, annotator = judge.corpus, model.translator.annotator
    references = corpus.values(annotator, attribute)
    rows, is_measured = judged_rows(references), annotator.can_measure(attribute)

    @cache
    def values(setting: str) -> list[np.ndarray]:
        return [
            annotator.values(attribute.name, [(corpus.sources[row], lines[row]) for row in rows])
            for lines in outputs[setting]
        ]

    def reached(setting: str, value: float) -> Json | None:
        """The percentage at that level, or the mean number."""
        if not is_measured:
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
