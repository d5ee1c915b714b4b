"""The pairs of systems or modes that --compare names, in quality, length and register."""

from collections.abc import Sequence

from fairseq_control.evaluation.bootstrap import Json, Scores
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.tuning import Sweep
from fairseq_control.evaluation.experiment.variants import L_FIN, Plan
from fairseq_control.evaluation.measures import length
from fairseq_control.evaluation.measures.politeness import OPPOSITE
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.quality import l_fin_sweep

TEMPLATE = """\
<p>Each difference is the second's figure minus the first's, by paired bootstrap. <b>Length</b> is the
outputs' total over the references'. A register's share is of the sentences whose reference has one.</p>
{% for set_name, found in sets.items() %}
{{ set_heading(set_name) }}
{{ comparison_table(found.comparisons) }}
{% endfor %}
"""


class Comparisons(Section):
    title = "Comparisons"
    position = 15
    template = TEMPLATE
    out_of_domain = True

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return bool(experiment.comparisons)

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        return None if experiment.comparisons else "no --compare was given"

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.variants = [side.variant for comparison in experiment.comparisons for side in comparison]

    def sweeps(self, model: Model, dev: Scorer) -> dict[str, Sweep]:
        return l_fin_sweep(model, dev) if L_FIN in self.variants else {}

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys(self.variants, test.rows)

    def measure_all(self, test: Scorer, systems: Sequence[Outputs]) -> Json:
        by_name, rows = {outputs.system: outputs for outputs in systems}, []
        for comparison in self.experiment.comparisons:
            first, second = (_scores(test, by_name[side.system], side.variant) for side in comparison)
            rows += [comparison.row(measure, first[measure], second[measure]) for measure in first]
        return {self.name: rows}


def _scores(test: Scorer, outputs: Outputs, variant: str) -> dict[str, Scores]:
    translations, system = outputs[variant], outputs.system
    references = [subwords.encode(test.corpus.references) for subwords in outputs.subwords]
    lengths = list(map(length.counts, outputs.encode(translations, test.rows), references))
    scores = {name: test.quality(name, translations, test.rows, system) for name in test.metrics}
    scores["length"] = Scores(lengths, length.total_ratio, system)
    if test.rows_with_register:
        scores |= {register: test.register_share(register, translations, system) for register in OPPOSITE}
    return scores
