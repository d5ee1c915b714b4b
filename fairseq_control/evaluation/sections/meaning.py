"""How much of the source's meaning is left when a translation is shortened, by LaBSE."""

import numpy as np

from fairseq_control.evaluation.bootstrap import Json, Scores, ratio
from fairseq_control.evaluation.corpus import Lines, texts_of
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan
from fairseq_control.evaluation.measures import meaning
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.survival import NO_SHORTENINGS

TEMPLATE = """\
<p>100 times the cosine between LaBSE's embeddings of the source and the output, by the requested length. The
references have {{ "%.1f" | format(test.references.meaning) }}. LaBSE sees omissions, but hardly grammar.</p>
{{ sweep(test.meaning, "factors", "similarity", "similarity", 1) }}
"""


class Meaning(Section):
    title = "Meaning"
    position = 85
    template = TEMPLATE
    uses_lengths = True

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        """Only on request, because the model is a download of 1.9 GB."""
        return False

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        return None if experiment.shortenings else NO_SHORTENINGS

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.factors = experiment.shortenings
        self.labse = meaning.Labse(meaning.LABSE)

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys(["neutral", *self.factors.values()], test.rows)

    def references(self, test: Scorer) -> Json:
        return {"meaning": float(self.labse.similarities(test.corpus.sources, test.corpus.references).mean())}

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        def counts(lines: Lines) -> np.ndarray:
            values = self.labse.similarities(test.corpus.sources, texts_of(lines, test.rows))
            return np.column_stack([values, np.ones_like(values)])

        def row(translations: list[Lines]) -> Json | None:
            return (
                {"similarity": Scores(list(map(counts, translations)), ratio).summary()}
                if translations
                else None
            )

        return {
            "neutral": row(outputs["neutral"]),
            "factors": {f"{factor:g}": row(outputs[variant]) for factor, variant in self.factors.items()},
        }
