"""A few sentences, as each system's first model translates them with each dial turned."""

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import Corpus, Rows, even_sample
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.interference import DIALS, probes

EXAMPLES = 4

TEMPLATE = """\
<p>Chosen by their source and reference alone, and translated by each system's first model.</p>
{% for example in test.examples.values() | first %}
{% set index = loop.index0 %}
{% call example_table(example, loop.first) %}
{% for name, own in test.examples.items() %}
{{ example_outputs(name, own[index].outputs.items()) }}
{% endfor %}
{% endcall %}
{% endfor %}
"""


class Examples(Section):
    title = "Examples"
    position = 100
    template = TEMPLATE

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        # The style section has examples of its own.
        return experiment.has_dial(*DIALS) or not experiment.has_style_dial

    def plan(self, test: Scorer) -> Plan:
        rows = example_rows(test.corpus, test.rows_with_register)
        return dict.fromkeys(["neutral", "oracle", *probes(test)], rows)

    def measure(self, test: Scorer, outputs: Outputs) -> list[Json]:
        plan = self.plan(test)
        return [
            test.corpus.example(
                row, {variant: outputs[variant][0][row] for variant in plan if outputs[variant]}
            )
            for row in plan["neutral"]
        ]


def example_rows(corpus: Corpus, preferred: Rows) -> Rows:
    """A sample of the preferred rows, or of all if there are none.

    It comes from their longer half, where a dial has more to change.
    """
    rows = sorted(preferred or corpus.rows, key=lambda row: len(corpus.sources[row]))
    return even_sample(rows[len(rows) // 2 :], EXAMPLES)
