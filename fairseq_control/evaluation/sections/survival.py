"""How many numbers, names and negations are left when a translation is shortened."""

from functools import partial

from fairseq_control.evaluation.bootstrap import Json, Scores, percent
from fairseq_control.evaluation.corpus import Lines, texts_of
from fairseq_control.evaluation.experiment.experiment import TEST, Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan
from fairseq_control.evaluation.measures.survival import KINDS, Survival
from fairseq_control.evaluation.report.charts import Charts, Panel
from fairseq_control.evaluation.report.curves import system_curves
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.length import rewritten

NO_SHORTENINGS = "--lengths has no factor of 1 or less"

TEMPLATE = """\
<p>Of the numbers, names and negations that source and reference share, the percentage that the output holds
too.</p>
{{ plot("survival", "Dashed: the rewriter, which cuts the neutral translation to the wanted length.") }}
{% for kind, count in test.references.survival.items() %}
{{ sweep(test.survival, "factors", "%s (%d)" | format(kind, count), kind, 1) }}
{% endfor %}
"""


class SurvivalSection(Section):
    title = "What survives shortening"
    position = 80
    template = TEMPLATE
    uses_lengths = True

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return experiment.has_dial("length")

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        return None if experiment.shortenings else NO_SHORTENINGS

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.factors = experiment.shortenings
        corpus = experiment.tests[TEST].corpus
        self.survival = Survival(
            experiment.source_lang, experiment.target_lang, corpus.sources, corpus.references
        )

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys(["neutral", *self.factors.values()], test.rows)

    def references(self, test: Scorer) -> Json:
        return {"survival": {kind: self.survival.total(kind) for kind in KINDS}}

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        def row(translations: list[Lines]) -> Json | None:
            if not translations:
                return None
            counts = [self.survival.counts(texts_of(lines, test.rows)) for lines in translations]
            return {kind: Scores([x[kind] for x in counts], percent).summary() for kind in KINDS}

        return {
            "neutral": row(outputs["neutral"]),
            "factors": {f"{f:g}": row(outputs[variant]) for f, variant in self.factors.items()},
            "rewriter": {f"{f:g}": row(rewritten(test.corpus, outputs, f)) for f in self.factors},
        }

    def charts(self, results: Json) -> Charts:
        curves = partial(system_curves, results, results["sets"][TEST][self.name])
        by_kind = {kind: curves("factors", kind) + curves("rewriter", kind, is_dashed=True) for kind in KINDS}
        return {"survival": [Panel(kind, "intervention", "survive, %", x) for kind, x in by_kind.items()]}
