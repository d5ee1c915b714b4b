"""How often the outputs are in the requested register, at strength 1 and at a strength tuned on dev."""

from collections.abc import Sequence

from fairseq_control.evaluation.bootstrap import Json, summarise
from fairseq_control.evaluation.corpus import Lines, Rows, even_sample
from fairseq_control.evaluation.experiment.experiment import TEST, Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.tuning import Sweep
from fairseq_control.evaluation.experiment.variants import Plan, request_for
from fairseq_control.evaluation.measures.politeness import OPPOSITE, REGISTER_OF, accuracy
from fairseq_control.evaluation.report.charts import Charts, Curve, Panel
from fairseq_control.evaluation.report.curves import colours
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.quality import MODES, l_fin_sweep, notes_on_tuning

STRENGTHS = (1.0, 1.25, 1.5, 2.0, 2.5)
WEIGHT_OFFSETS = (0.0, 0.1, -0.1, 0.2, -0.2, 0.4)  # from a level's own weight on a continuous scale
STRENGTH_SENTENCES = 300
BLEU_ALLOWANCE = 1.0

TEMPLATE = """\
<p>On sentences whose reference has a register: the share of outputs in the requested register, and in the
opposite one. The other outputs have none. A <b>tuned</b> strength is the most accurate on dev that costs at
most one BLEU there.</p>
{% for set_name, found in sets.items() %}
{{ set_heading(set_name) }}
{% if found.references.levels.get("unknown") == found.sentences %}
<p>No reference has a register.</p>
{% else %}
{% call table(["system", "register", "request"], ["accuracy, %", "opposite, %",
  "accuracy on polite references", "on informal ones"]) %}
{% for name, own in found.politeness.items() %}
<tbody>
{% for level, requested in own.requested.items() %}
{% set first_level = loop.first %}
{% for request, row in [("neutral", own.neutral.get(level)), ("requested", requested), ("tuned",
  own.tuned[level])] if row or request == "requested" %}
<tr>{{ system(name, first_level and loop.first) }}<th>{{ level if loop.first else "" }}</th>
  <th>{{ request }}{% if request == "tuned" %} <span class="faint">{{ chosen(name,
  "tuned " ~ level) }}</span>{% endif %}</th>
  <td>{{ value(row and row.accuracy) }} {{ interval(row and row.accuracy) }}</td>
  <td>{{ value(row and row.opposite) }}</td>
  {% for register in ["polite",
  "informal"] %}<td>{{ value(row and row.by_reference[register].accuracy) }}</td>{% endfor %}
</tr>
{% endfor %}
{% endfor %}
</tbody>
{% endfor %}
{% endcall %}
{% set columns = ["all (%d)" | format(found.sentences)] %}
{% for level, count in found.references.levels.items() %}
{% set _ = columns.append("%s (%d)" | format(level, count)) %}
{% endfor %}
{% call table(["BLEU by the reference's level", "mode"], columns) %}
{% for name, own in found.politeness.items() %}
<tbody>
{% for mode, row in own.bleu.items() if row %}
<tr>{{ system(name, loop.first) }}<th>{{ modes[mode] }}</th>
  {% for x in row.values() %}<td>{{ value(x, 2) }}</td>{% endfor %}</tr>
{% endfor %}
</tbody>
{% endfor %}
{% endcall %}
{% endif %}
{% endfor %}
{{ plot("politeness-strength",
  "The search on dev. BLEU is on the sentences whose reference is in the requested register.") }}
"""


class Politeness(Section):
    title = "Politeness"
    position = 30
    template = TEMPLATE
    out_of_domain = True

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return experiment.has_dial("politeness")

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        if experiment.tests[TEST].levels:
            return None
        return "the target language has no annotator; `learn-annotator` makes one for --annotator"

    def notes(self) -> list[str]:
        return notes_on_tuning(self.experiment)

    def sweeps(self, model: Model, dev: Scorer) -> dict[str, Sweep]:
        strengths = {_tuned(level): _strength_sweep(model, dev, level) for level in dev.levels_with_register}
        return l_fin_sweep(model, dev) | {variant: sweep for variant, sweep in strengths.items() if sweep}

    def plan(self, test: Scorer) -> Plan:
        variants = [x for level in test.levels_with_register for x in (requested(level), _tuned(level))]
        return {**dict.fromkeys(MODES, test.rows), **dict.fromkeys(variants, test.rows_with_register)}

    def references(self, test: Scorer) -> Json:
        return {"levels": {level: len(rows) for level, rows in test.rows_by_level.items()}}

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        def shares(variant: str, level: str, rows: Rows) -> Json:
            return accuracy([test.labels(lines, rows) for lines in outputs[variant]], level, outputs.system)

        def bleu(variant: str, rows: Rows) -> Json:
            return test.quality("bleu", outputs[variant], rows).summary()

        def row(variant: str, level: str) -> Json | None:
            if not outputs[variant]:
                return None
            by_reference = {
                x: shares(variant, level, test.rows_in(x)) | {"bleu": bleu(variant, test.rows_in(x))}
                for x in OPPOSITE
            }
            return shares(variant, level, test.rows_with_register) | {"by_reference": by_reference}

        splits = {"all": test.rows, **test.rows_by_level}
        return {
            "neutral": {register: row("neutral", register) for register in OPPOSITE},
            "requested": {level: row(requested(level), level) for level in test.levels_with_register},
            "tuned": {level: row(_tuned(level), level) for level in test.levels_with_register},
            "bleu": {
                mode: {name: bleu(mode, rows) for name, rows in splits.items()} if outputs[mode] else None
                for mode in MODES
            },
        }

    def charts(self, results: Json) -> Charts:
        systems, panels = results["systems"], []
        tuned = {variant for system in systems.values() for variant in system["tuning"][0]}
        levels = [x for x in self.experiment.tests[TEST].levels_with_register if _tuned(x) in tuned]
        for measure, label in [("accuracy", "accuracy on dev, %"), ("bleu", "BLEU on dev")]:
            for level in levels:
                curves = [
                    Curve(name, _trial_points(system["tuning"], level, measure), colours(results)[name])
                    for name, system in systems.items()
                ]
                panels.append(Panel(level, "strength, or raw weight", label, curves))
        return {"politeness-strength": panels}


def requested(level: str) -> str:
    """The variant that asks for a level at strength 1."""
    return f"politeness={level}"


def best_strength(trials: Sequence[Json]) -> Json:
    """The most accurate trial among those that lose little BLEU against the first.

    Accuracy alone would mislead, because enough strength puts a pronoun into any sentence.
    """
    affordable = [trial for trial in trials if trial["bleu"] >= trials[0]["bleu"] - BLEU_ALLOWANCE]
    return max(affordable, key=lambda trial: (trial["accuracy"], trial["bleu"]))


def _tuned(level: str) -> str:
    return f"tuned {level}"


def _strength_sweep(model: Model, dev: Scorer, level: str) -> Sweep | None:
    """The search for a level's strength, if the model has strengths and a reference is in that register."""
    dials, rows = model.translator.dials, even_sample(dev.rows_with_register, STRENGTH_SENTENCES)
    # BLEU says something about a level only where the reference is in its register.
    in_register = sorted(set(rows).intersection(dev.rows_in(REGISTER_OF[level])))
    if not in_register or dials.uses_tags or not request_for(model.translator, requested(level)):
        return None
    if "politeness" in dials.continuous:
        weight = dials.attributes[dials.names.index("politeness")].levels[level]
        requests = {round(weight + offset, 3): f"politeness={weight + offset:g}" for offset in WEIGHT_OFFSETS}
    else:
        requests = {strength: f"politeness={level}:{strength:g}" for strength in STRENGTHS}

    def measure(lines: Lines) -> Json:
        return {
            "bleu": dev.quality("bleu", [lines], in_register).summary()["mean"],
            "accuracy": accuracy([dev.labels(lines, rows)], level, interval=False)["accuracy"]["mean"],
        }

    return Sweep(requests, rows, measure, best_strength)


def _trial_points(tunings: Sequence[Json], level: str, measure: str) -> dict[float, Json]:
    """For each strength that was tried, a measure's mean and deviation over a system's models."""
    by_value = zip(*(tuning.get(_tuned(level), {}).get("trials", []) for tuning in tunings), strict=False)
    return {trials[0]["value"]: summarise([trial[measure] for trial in trials]) for trials in by_value}
