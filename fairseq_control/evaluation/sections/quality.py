"""BLEU and chrF with no dial turned, with the oracle's values, and with a length factor tuned on dev."""

from collections.abc import Sequence
from functools import cache

from fairseq_control.evaluation.bootstrap import Json, Scores
from fairseq_control.evaluation.corpus import even_sample
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.tuning import Sweep
from fairseq_control.evaluation.experiment.variants import L_FIN, Plan
from fairseq_control.evaluation.sections.base import Section

MODES = ("neutral", "oracle", L_FIN)
L_FIN_FACTORS = (1.0, 0.95, 1.05, 0.9, 1.1)
L_FIN_SENTENCES = 1000

TEMPLATE = """\
<p><b>Neutral</b> turns no dial.
{% if test.quality.values() | selectattr("oracle") | list %}<b>Oracle</b> sets each but a style to the
reference's value. {% endif %}
{% if test.quality.values() | selectattr("l-fin") | list %}<b>L-Fin</b> also multiplies the length by a factor
tuned on dev. {% endif %}
Differences are from {{ test.baseline.system }}, {{ test.baseline.mode }}, by paired
bootstrap, and in colour where the interval excludes zero.</p>
{% for set_name, found in sets.items() %}
{{ set_heading(set_name) }}
{% call table(["system", "mode"], ["BLEU", "difference", "p", "chrF", "difference", "p"]) %}
{% for name, own in found.quality.items() %}
<tbody>
{% for mode, row in own.items() if found.quality.values() | selectattr(mode) | list %}
<tr>{{ system(name, loop.first) }}
  <th>{{ modes[mode] }} <span class="faint">{{ chosen(name, mode) }}</span></th>
  {% for metric in ["bleu", "chrf"] %}
  <td>{{ value(row and row[metric], 2) }}</td>
  {% if row %}{{ difference(row[metric].against_baseline) }}{% else %}<td></td><td></td>{% endif %}
  {% endfor %}
</tr>
{% endfor %}
</tbody>
{% endfor %}
{% endcall %}
{% endfor %}
"""


class Quality(Section):
    title = "Quality"
    position = 10
    template = TEMPLATE
    out_of_domain = True

    def notes(self) -> list[str]:
        return notes_on_tuning(self.experiment)

    def sweeps(self, model: Model, dev: Scorer) -> dict[str, Sweep]:
        return l_fin_sweep(model, dev)

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys(MODES, test.rows)

    def measure_all(self, test: Scorer, systems: Sequence[Outputs]) -> Json:
        by_name = {outputs.system: outputs for outputs in systems}
        baseline = systems[0].system, "neutral" if systems[0]["neutral"] else "oracle"

        @cache
        def scores(metric: str, system: str, mode: str) -> Scores:
            return test.quality(metric, by_name[system][mode], test.rows, system)

        def row(system: str, mode: str) -> Json:
            return {x: scores(x, system, mode).summary_against(scores(x, *baseline)) for x in test.metrics}

        return {
            "baseline": {"system": baseline[0], "mode": baseline[1]},
            self.name: {
                system: {mode: row(system, mode) if outputs[mode] else None for mode in MODES}
                for system, outputs in by_name.items()
            },
        }


def l_fin_sweep(model: Model, dev: Scorer) -> dict[str, Sweep]:
    """The search for the factor on the oracle's length that gives the best BLEU."""
    if "length" not in model.translator.dials.names:
        return {}
    rows = even_sample(dev.rows, L_FIN_SENTENCES)
    sweep = Sweep(
        {factor: f"length=oracle:{factor:g},oracle" for factor in L_FIN_FACTORS},
        rows,
        measure=lambda lines: {"bleu": dev.quality("bleu", [lines], rows).summary()["mean"]},
        choose=lambda trials: max(trials, key=lambda trial: trial["bleu"]),
    )
    return {L_FIN: sweep}


def notes_on_tuning(experiment: Experiment) -> list[str]:
    if experiment.dev or not experiment.has_dial("length", "politeness"):
        return []
    return ["Without --dev, L-Fin and the best politeness strength are left out."]
