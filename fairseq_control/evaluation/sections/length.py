"""How closely the outputs follow a requested length, and what that costs in BLEU."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice

from fairseq_control.controls.dials import BUCKETS
from fairseq_control.evaluation.bootstrap import Json, Scores
from fairseq_control.evaluation.corpus import Corpus, Lines, texts_of
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan
from fairseq_control.evaluation.measures import length
from fairseq_control.evaluation.report.charts import Charts, Panel
from fairseq_control.evaluation.report.curves import guide, system_curves
from fairseq_control.evaluation.sections.base import Section

BUCKET_SHIFTS = {k: f"length=oracle{k:+d}" for k in range(1 - BUCKETS["length"], BUCKETS["length"])}

TEMPLATE = """\
<p>The intervention asks for a multiple of the reference's length, in the model's own subwords. Here and
below, the other dials are neutral; plain tags, which have no neutral mode, take them from the oracle.</p>
{{ plot("length-shift",
  "The slope of output length on reference length. Perfect control follows the dotted line. A few "
  "runaways, outputs that go on far too long, can throw it off.") }}
{{ plot("length-ratio",
  "The ratio of total lengths. Unlike the slope, it does not fall when lengths are merely noisy.") }}
{{ plot("length-buckets", "Tag models, with the reference's bucket shifted and clipped.") }}
{{ plot("length-bleu",
  "The rewriter (dashed) cuts the neutral translation to the wanted length, or repeats it.") }}
{% for set_name, found in sets.items() %}
<details{{ " open" if loop.first else "" }}>
<summary data-set="{{ set_name }}">Figures for {{ set_name }}</summary>
{{ sweep(found.length, "factors", "shift", "shift", 2) }}
{{ sweep(found.length, "factors", "ratio", "ratio", 2) }}
{{ sweep(found.length, "factors", "runaways, %", "runaways", 1) }}
{{ sweep(found.length, "factors", "BLEU", "bleu", 1) }}
{{ sweep(found.length, "rewriter", "rewriter's BLEU", "bleu", 1) }}
{% if "length-buckets" in plots %}
{{ sweep(found.length, "buckets", "shift, by bucket", "shift", 2, "oracle") }}
{% endif %}
</details>
{% endfor %}
"""


class Length(Section):
    title = "Length"
    position = 20
    template = TEMPLATE
    out_of_domain = True
    uses_lengths = True

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return experiment.has_dial("length")

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.factors = experiment.length_variants

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys(["neutral", *self.factors.values(), *BUCKET_SHIFTS.values()], test.rows)

    def measure(self, test: Scorer, outputs: Outputs) -> Json:
        references = [subwords.encode(test.corpus.references) for subwords in outputs.subwords]

        def row(translations: list[Lines], interval: bool = True) -> Json | None:
            if not translations:
                return None
            counts = list(map(length.counts, outputs.encode(translations, test.rows), references))
            return {
                "shift": Scores(counts, length.shift, outputs.system).summary(interval),
                "ratio": Scores(counts, length.total_ratio).summary(),
                "runaways": Scores(counts, length.runaways).summary(),
                "bleu": test.quality("bleu", translations, test.rows).summary(),
            }

        return {
            "neutral": row(outputs["neutral"]),
            "factors": {f"{f:g}": row(outputs[variant]) for f, variant in self.factors.items()},
            "buckets": {f"{k:+d}": row(outputs[variant]) for k, variant in BUCKET_SHIFTS.items()},
            "rewriter": {
                f"{f:g}": row(rewritten(test.corpus, outputs, f), interval=False) for f in self.factors
            },
        }

    def charts(self, results: Json) -> Charts:
        factor, slope = "intervention: wanted length / reference length", "realized shift (slope)"
        ideal = [guide("ideal", {f: f for f in self.factors})]
        shifts, ratios, bleus, buckets = [], [], [], []
        for name, found in results["sets"].items():
            curves = partial(system_curves, results, found[self.name])
            shifts.append(Panel(name, factor, slope, curves("factors", "shift"), ideal))
            ratios.append(
                Panel(name, factor, "total length / references' total", curves("factors", "ratio"), ideal)
            )
            rewriters = curves("rewriter", "bleu", is_dashed=True)
            bleus.append(Panel(name, factor, "BLEU", curves("factors", "bleu") + rewriters))
            buckets.append(Panel(name, "buckets from the reference's", slope, curves("buckets", "shift")))
        return {
            "length-shift": shifts,
            "length-ratio": ratios,
            "length-bleu": bleus,
            "length-buckets": buckets,
        }


def rewritten(corpus: Corpus, outputs: Outputs, factor: float) -> list[Lines]:
    """The rewriter, a naive baseline: each neutral output, resized to `factor` times its reference's length.

    The list is empty for a system that has no neutral output.
    """
    found: list[Lines] = []
    for subwords, lines in zip(outputs.subwords, outputs["neutral"], strict=False):
        pairs = zip(*map(subwords.encode, (texts_of(lines, corpus.rows), corpus.references)), strict=True)
        texts = (subwords.decode(resize(output, factor * len(reference))) for output, reference in pairs)
        found.append(dict(enumerate(texts)))
    return found


def resize(tokens: Sequence[int], size: float) -> list[int]:
    """Cut the tokens to this size, or repeat them from their start."""
    return list(islice(cycle(tokens), max(1, round(size))))
