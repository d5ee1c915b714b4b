"""BLEU for rewriting text of the target language, from each of two styles into each."""

from fairseq_control.evaluation.bootstrap import Json, Scores, number
from fairseq_control.evaluation.corpus import texts_of
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.variants import Plan, style_variant
from fairseq_control.evaluation.measures.bleu import bleu_metric
from fairseq_control.evaluation.measures.transfer import Direction, read_directions
from fairseq_control.evaluation.sections.base import Section

Rewrites = dict[str, list[str]]  # one model's output, by the direction's name

TEMPLATE = """\
{% set directions = transfer.directions.values() | list %}
<p>BLEU for rewriting text of the target language. Where the style is to be kept, the reference is the input.
A system without a style dial writes the same for both styles.
{% if directions[0].baseline %}Under a figure is its difference from
{{ directions[0].baseline }}.{% endif %}</p>
<div class="table"><table>
<thead><tr><th>system</th>{% for x in directions %}<td>{{ x.source }} → {{ x.target }}<br>
  <span class="faint">{{ "{:,}".format(x.sentences) }} sentences,
  {{ x.references }} reference{{ "s" if x.references > 1 else "" }}</span></td>{% endfor %}</tr></thead>
{% for name in systems %}
<tbody><tr>{{ system(name) }}{% for x in directions %}{{ compared(x.bleu[name], 2) }}{% endfor %}</tr></tbody>
{% endfor %}
<tbody><tr><th>the input, unchanged</th>{% for x in directions %}<td>{{ number(x["copy"], 2) }}</td>
  {% endfor %}</tr></tbody>
</table></div>
{{ comparison_table(directions | sum("comparisons", start=[]), "comparisons") }}
"""


class Transfer(Section):
    title = "Rewriting"
    position = 70
    template = TEMPLATE
    text = "style_test"

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.prefix = str(experiment.settings.style_test)
        self.directions = read_directions(
            self.prefix, experiment.styles, experiment.target_lang, experiment.settings.max_sentences
        )
        for direction in self.directions:
            experiment.check_source_lengths(direction.corpus)

    def finish(self, results: Json) -> None:
        rewrites = {
            name: list(map(self._rewrite, models)) for name, models in self.experiment.systems.items()
        }
        results["styles"] = self.experiment.styles
        results[self.name] = {
            "prefix": self.prefix,
            "directions": {x.name: self._measure(x, rewrites) for x in self.directions},
        }

    def _rewrite(self, model: Model) -> Rewrites:
        """Rewrite in every direction. Plain tags cannot, because their other dials would need an oracle."""
        if not model.translator.dials.has_neutral:
            return {}
        rewrites: Rewrites = {}
        for source in self.experiment.styles:
            directions = [x for x in self.directions if x.source == source]
            corpus = directions[0].corpus
            plan: Plan = {style_variant(x.target): corpus.rows for x in directions}
            found = self.experiment.translate(model, f"{source} text", corpus, plan)
            rewrites |= {x.name: texts_of(found[style_variant(x.target)], corpus.rows) for x in directions}
        return rewrites

    def _measure(self, direction: Direction, systems: dict[str, list[Rewrites]]) -> Json:
        metric = bleu_metric(self.experiment.target_lang, len(direction.references))
        scores = {
            name: Scores(
                [metric.counts(x[direction.name], *direction.references) for x in own], metric.score, name
            )
            for name, own in systems.items()
            if all(own)
        }
        baseline = next(iter(scores), None)
        copied = metric.counts(direction.corpus.sources, *direction.references)
        return {
            "source": direction.source,
            "target": direction.target,
            "sentences": len(direction.corpus.rows),
            "references": len(direction.references),
            "signature": metric.signature,
            "baseline": baseline,
            "copy": number(metric.score(copied.sum(0))),
            "bleu": {
                x: scores[x].summary_against(scores[baseline]) if baseline and x in scores else None
                for x in systems
            },
            "comparisons": [
                x.row(direction.name, scores[x.first.system], scores[x.second.system])
                for x in self.experiment.comparisons
                if x.is_of_systems and all(side.system in scores for side in x)
            ],
        }
