"""The dials that have no section of their own: the user's attributes, and length in characters."""

from functools import cache

import numpy as np

from data_prep.common.attribute import Attribute
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, ratio, share_counts
from fairseq_control.evaluation.corpus import Lines, Rows
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import (
    UNASKED,
    Plan,
    merge_plans,
)
from fairseq_control.evaluation.sections.base import Section

TEMPLATE = """\
<p>Each request beside what the model writes unasked, on the sentences whose reference has a value.
<b>Reached</b> is the percentage of outputs at the requested level, or their mean number. BLEU is on the
references at that level, where these are known.</p>
{% call table(["system", "request"], ["sentences", "changed, %", "reached", "unasked", "BLEU", "unasked"]) %}
{% for name, own in test.attributes.items() %}
{% for rows in own.values() %}
<tbody>
{% for variant, row in rows.items() %}
<tr>{{ system(name, loop.first) }}<th>{{ variant }}</th><td>{{ row.sentences if row else "" }}</td>
  <td>{{ value(row and row.changed) }}</td>
  <td>{{ value(row and row.reached, 2) }} {{ interval(row and row.reached, 2) }}</td>
  <td>{{ value(row and row.reached_unasked, 2) }}</td>
  <td>{{ value(row and row.bleu) }}</td><td>{{ value(row and row.bleu_unasked) }}</td>
</tr>
{% endfor %}
</tbody>
{% endfor %}
{% endfor %}
{% endcall %}
"""


class Attributes(Section):
    title = "Other attributes"
    position = 50
    template = TEMPLATE

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return bool(_attributes(experiment))

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        return None if _attributes(experiment) else "no model has an attribute of your own"

    def notes(self) -> list[str]:
        return [
            f"Without an --annotator for {attribute.name}, its accuracy is left out."
            for attribute, model in _attributes(self.experiment)
            if not model.translator.annotator.can_measure(attribute)
        ]

    def plan(self, test: Scorer) -> Plan:
        plans = []
        for attribute, model in _attributes(self.experiment):
            references = test.corpus.reference_values(model.translator.annotator, attribute)
            plans.append(dict.fromkeys([UNASKED, *_values_to_try(attribute)], _rows_with_value(references)))
        return merge_plans(plans)

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        return {x.name: _measure(x, model, test, outputs) for x, model in _attributes(self.experiment)}


def _attributes(experiment: Experiment) -> list[tuple[Attribute, Model]]:
    """Each attribute to report, with the first model that has it, whose levels and range apply to all."""
    found: dict[str, tuple[Attribute, Model]] = {}
    for model in experiment.models:
        for attribute in model.translator.dials.attributes:
            if attribute.is_own or attribute.name == "characters":
                found.setdefault(attribute.name, (attribute, model))
    return list(found.values())


def _values_to_try(attribute: Attribute) -> dict[str, float]:
    """The value that each variant asks for: every level, or a low, a middle and a high number."""
    numbers = {attribute.shown(x): x for x in (attribute.percentiles[p] for p in (5, 50, 95))}
    return {f"{attribute.name}={text}": value for text, value in (attribute.levels or numbers).items()}


def _rows_with_value(references: np.ndarray) -> Rows:
    """The rows whose reference has a value, or all if none has. Other rows may be unable to show one."""
    return np.flatnonzero(~np.isnan(references)).tolist() or range(len(references))


def _measure(attribute: Attribute, model: Model, test: Scorer, outputs: Outputs) -> Json:
    corpus, annotator = test.corpus, model.translator.annotator
    references = corpus.reference_values(annotator, attribute)
    rows, is_measured = _rows_with_value(references), annotator.can_measure(attribute)

    @cache
    def values(variant: str) -> list[np.ndarray]:
        return [
            annotator.values(attribute.name, [(corpus.sources[row], lines[row]) for row in rows])
            for lines in outputs[variant]
        ]

    def reached(variant: str, value: float) -> Json | None:
        """The percentage of outputs at that level, or their mean number."""
        if not is_measured:
            return None
        if attribute.levels:
            hits = [share_counts(x == value) for x in values(variant)]
            return Scores(hits, percent, outputs.system).summary(interval=True)
        counts = [np.column_stack([np.nan_to_num(x), ~np.isnan(x)]) for x in values(variant)]
        return Scores(counts, ratio, outputs.system).summary(interval=True)

    def changed(turned: Lines, unasked: Lines) -> np.ndarray:
        return share_counts([turned[row] != unasked[row] for row in rows])

    def figures(variant: str, value: float) -> Json:
        at_level = np.flatnonzero(references == value).tolist() if attribute.levels else []
        return {
            "sentences": len(rows),
            "changed": Scores(list(map(changed, outputs[variant], outputs[UNASKED])), percent).summary(),
            "reached": reached(variant, value),
            "reached_unasked": reached(UNASKED, value),
            "bleu": test.quality("bleu", outputs[variant], at_level or rows).summary(),
            "bleu_unasked": test.quality("bleu", outputs[UNASKED], at_level or rows).summary(),
        }

    return {x: figures(x, value) if outputs[x] else None for x, value in _values_to_try(attribute).items()}
