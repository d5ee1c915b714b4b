"""How closely the outputs follow a requested amount of reordering, and what that costs in BLEU."""

from collections.abc import Iterator
from functools import partial

from data_prep.languages import language
from fairseq_control.evaluation.bootstrap import Json, number, summarise
from fairseq_control.evaluation.experiment.experiment import TEST, Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan
from fairseq_control.evaluation.measures.monotonicity import mass, mean_delta, relative
from fairseq_control.evaluation.report.charts import Charts, Curve, Panel
from fairseq_control.evaluation.report.curves import colours, guide, system_curves
from fairseq_control.evaluation.sections.base import Section

MIN_MASS = 0.02  # cuts that leave less of the references' reordering are too noisy to plot
PANEL_TITLES = {"neutral": "neutral", "oracle": "oracle", "more": "more monotone", "less": "less monotone"}

TEMPLATE = """\
<p>δ is how far a word lies from the source word it translates, as a share of the sentence.
{% if test.references.delta is not none %}The references' mean is
{{ "%.3f" | format(test.references.delta) }}.{% endif %}</p>
{{ plot("monotonicity-delta", "Mean δ of the output, and BLEU, for each requested δ.") }}
{{ sweep(test.monotonicity, "requested", "measured δ", "delta", 3) }}
{{ plot("monotonicity-relative",
  "The outputs' reordering over the references', among sentences with δ ≥ cut. More and less monotone are "
  "the lowest and highest requested δ. A system without this dial is neutral in every panel.") }}
"""


class Monotonicity(Section):
    title = "Monotonicity"
    position = 40
    template = TEMPLATE

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return experiment.has_dial("monotonicity")

    @classmethod
    def obstacle(cls, experiment: Experiment) -> str | None:
        return None if experiment.measurer.can_align else "no model has an alignment table"

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys([*deltas(test.lang).values(), *_modes(test.lang).values()], test.rows)

    def references(self, test: Scorer) -> Json:
        measured = test.reordering(test.references, test.rows)
        return {"delta": number(mean_delta(measured)), "mass": mass(measured)}

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        references = test.reordering(test.references, test.rows)

        def row(variant: str, by_cut: bool = False) -> Json | None:
            if not outputs[variant]:
                return None
            measured = [test.reordering(lines, test.rows) for lines in outputs[variant]]
            return {
                "delta": summarise(list(map(mean_delta, measured))),
                "bleu": test.quality("bleu", outputs[variant], test.rows).summary(),
            } | ({"relative": relative(measured, references)} if by_cut else {})

        return {
            "requested": {f"{delta:g}": row(variant) for delta, variant in deltas(test.lang).items()},
            **{mode: row(variant, by_cut=True) for mode, variant in _modes(test.lang).items()},
        }

    def charts(self, results: Json) -> Charts:
        curves = partial(system_curves, results, results["sets"][TEST][self.name], "requested")
        ideal = guide("ideal", {delta: delta for delta in deltas(results["target_lang"])})
        return {
            "monotonicity-delta": [
                Panel("", "requested δ", "measured δ", curves("delta"), [ideal]),
                Panel("", "requested δ", "BLEU", curves("bleu")),
            ],
            "monotonicity-relative": list(self._relative_panels(results)),
        }

    def _relative_panels(self, results: Json) -> Iterator[Panel]:
        found = results["sets"][TEST]
        shares = {cut: x for cut, x in found["references"]["mass"].items() if x and x >= MIN_MASS}
        guides = [
            guide("as the references", {float(cut): 1 for cut in shares}),
            guide("references' Δ(cut)/Δ(0)", {float(cut): x for cut, x in shares.items()}, "-."),
        ]
        for mode, title in PANEL_TITLES.items():
            # A system without the dial is the one to compare with, so each panel shows its neutral output.
            curves = [
                Curve(name, {float(cut): row["relative"][cut] for cut in shares}, colours(results)[name])
                for name, own in found[self.name].items()
                if (row := own[mode] or own["neutral"])
            ]
            yield Panel(title, "cut", "Δrel", curves, guides)


def deltas(lang: str) -> dict[float, str]:
    """The variant for each δ that is requested, from the source's order to much reordering."""
    return {delta: f"monotonicity={delta:g}" for delta in language(lang).monotonicity_steps}


def _modes(lang: str) -> dict[str, str]:
    more, *_, less = deltas(lang).values()
    return {"neutral": "neutral", "more": more, "less": less, "oracle": "monotonicity=oracle"}
