"""How far a system's two styles differ from each other, and what they cost in BLEU."""

from collections.abc import Iterator, Sequence
from functools import cache

from data_prep.languages import language
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, ratio, share_counts, summarise
from fairseq_control.evaluation.corpus import Rows, texts_of
from fairseq_control.evaluation.experiment.experiment import Experiment
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import UNASKED, Plan, style_variant
from fairseq_control.evaluation.measures.contractions import has_contraction
from fairseq_control.evaluation.measures.lepod import alignment
from fairseq_control.evaluation.measures.lepod.linker import Linker
from fairseq_control.evaluation.measures.politeness import OPPOSITE, REGISTER_OF
from fairseq_control.evaluation.measures.style import changes, identical, length_counts
from fairseq_control.evaluation.sections.base import Section
from fairseq_control.evaluation.sections.examples import example_rows

TEMPLATE = """\
{% set requests = ["neutral"] + styles %}
{% set kinds = {"identical": "identical", "contractions": "contractions", "fillers": "fillers",
  "quotations": "quotation marks", "possessives": "possessives", "yes_no_questions": "yes-no questions"} %}
<p>Each sentence is translated with no style requested (neutral), as <b>{{ styles[0] }}</b> and as
<b>{{ styles[1] }}</b>. <b>LeD</b> is the share of words that differ between the two styles, and <b>PoD</b>
how far the others move. They show that the styles differ, not that they are right. A system without a style
dial writes the same each time. Under a figure is its difference from {{ systems | first }}, green above and
red below where the interval excludes zero.</p>
{% for set_name, found in sets.items() %}
{{ set_heading(set_name) }}
{% set first = found.style.values() | first %}
{% if "registers" in first %}
<p>The politeness annotator judges the {{ "{:,}".format(found.references.with_register) }} sentences whose
reference has a register. <b>Accuracy</b> is the percentage of outputs in the requested register,
<b>opposite</b> that in the other, and <b>unasked</b> that in the register with no style requested.</p>
{% set columns = [] %}
{% for x in styles %}
{% set _ = columns.extend([x ~ " accuracy", x ~ " opposite", x ~ " unasked"]) %}
{% endfor %}
{% call table(["system"], columns, "registers") %}
{% for name, own in found.style.items() %}
<tbody><tr>{{ system(name) }}{% for x in own.registers.values() %}
  {{ compared(x.accuracy) }}<td>{{ value(x.opposite) }}</td><td>{{ value(x.unasked) }}</td>
  {% endfor %}</tr></tbody>
{% endfor %}
{% endcall %}
{% endif %}
{% call table(["system"], ["BLEU, neutral", "BLEU, " ~ styles[0], "BLEU, " ~ styles[1], "LeD, %", "PoD, %",
  "identical, %"], "quality") %}
{% for name, own in found.style.items() %}
<tbody><tr>{{ system(name) }}{% for x in requests %}{{ compared(own.bleu[x], 2) }}{% endfor %}
  {{ compared(own.led, 2) }}{{ compared(own.pod, 2) }}{{ compared(own.identical) }}</tr></tbody>
{% endfor %}
{% endcall %}
{% for split in first.get("contractions", []) %}
{% set heading = "% with a contraction, of all" if split == "all"
  else "% with a contraction, of the {:,} whose reference has one".format(found.references.contracted) %}
{% call table([heading], requests + [styles | join(" − ")], "contractions-" ~ split) %}
{% for name, own in found.style.items() %}
<tbody><tr>{{ system(name) }}
  {% for x in requests %}{{ compared(own.contractions[split].rate[x]) }}{% endfor %}
  {{ compared(own.contractions[split].gap) }}</tr></tbody>
{% endfor %}
{% endcall %}
{% endfor %}
{% set columns = [] %}
{% for kind in first.changes %}{% set _ = columns.append(kinds[kind]) %}{% endfor %}
{% call table(["sentences, " ~ styles | join(" → ")], columns + ["mean characters added"], "changes") %}
{% for name, own in found.style.items() %}
<tbody><tr>{{ system(name) }}{% for x in own.changes.values() %}<td>{{ value(x, 0) }}</td>{% endfor %}
  {{ compared(own.length_difference, 2) }}</tr></tbody>
{% endfor %}
{% endcall %}
{{ comparison_table(found.style_comparisons, "comparisons") }}
{% for example in first.examples %}
{% set index = loop.index0 %}
{% call example_table(example, loop.first and set_name == "test") %}
{% for name, own in found.style.items() %}
{% set outputs = own.examples[index].outputs %}
{{ example_outputs(name, outputs.items() if systems[name].style else [("neutral", outputs.neutral)]) }}
{% endfor %}
{% endcall %}
{% endfor %}
{% endfor %}
"""


class Style(Section):
    title = "Style"
    position = 60
    template = TEMPLATE
    out_of_domain = True

    @classmethod
    def applies(cls, experiment: Experiment) -> bool:
        return experiment.has_style_dial

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.styles = experiment.styles
        self.variants = {"neutral": UNASKED} | {style: style_variant(style) for style in self.styles}
        self.linker = Linker(experiment.target_lang)
        self._align = cache(self.linker.align)

    def plan(self, test: Scorer) -> Plan:
        return dict.fromkeys(self.variants.values(), test.rows)

    def references(self, test: Scorer) -> Json:
        splits = _contraction_splits(test)
        found = {"contracted": len(splits["contracted"])} if splits else {}
        return found | ({"with_register": len(test.rows_with_register)} if self._can_judge(test) else {})

    def measure_all(self, test: Scorer, systems: Sequence[Outputs]) -> Json:
        scores = {outputs.system: self._scores(test, outputs) for outputs in systems}
        found = {
            outputs.system: _summaries(scores[outputs.system], scores[systems[0].system])
            | {"changes": self._changes(test, outputs), "examples": self._examples(test, outputs)}
            for outputs in systems
        }
        comparisons = [
            comparison.row(*measured)
            for comparison in self.experiment.comparisons
            if comparison.is_of_systems
            for measured in _side_by_side(scores[comparison.first.system], scores[comparison.second.system])
        ]
        return {self.name: found, "style_comparisons": comparisons}

    def finish(self, results: Json) -> None:
        results["styles"] = self.styles
        results["signatures"]["lepod"] = self.linker.signature

    def _scores(self, test: Scorer, outputs: Outputs) -> Json:
        """Nested dictionaries of `Scores`, in the shape that results.json has."""
        pairs, system = self._pairs(test, outputs), outputs.system
        differences = [alignment.counts(map(self._align, *pair)) for pair in pairs]
        scores: Json = {"registers": self._registers(test, outputs)} if self._can_judge(test) else {}
        scores |= {
            "bleu": {
                name: test.quality("bleu", outputs[x], test.rows, system) for name, x in self.variants.items()
            },
            "led": Scores(differences, alignment.led, system),
            "pod": Scores(differences, alignment.pod, system),
            "identical": Scores([share_counts(identical(*pair)) for pair in pairs], percent, system),
            "length_difference": Scores([length_counts(*pair) for pair in pairs], ratio, system),
        }
        rates = {name: self._contractions(outputs, rows) for name, rows in _contraction_splits(test).items()}
        return {**scores, "contractions": rates} if rates else scores

    def _can_judge(self, test: Scorer) -> bool:
        """Whether the styles are named for the two registers, and some references have a register."""
        return {REGISTER_OF.get(x) for x in self.styles} == set(OPPOSITE) and bool(test.rows_with_register)

    def _registers(self, test: Scorer, outputs: Outputs) -> Json:
        def share(register: str, variant: str) -> Scores:
            return test.register_share(register, outputs[variant], outputs.system)

        return {
            style: {
                "accuracy": share(REGISTER_OF[style], self.variants[style]),
                "opposite": share(OPPOSITE[REGISTER_OF[style]], self.variants[style]),
                "unasked": share(REGISTER_OF[style], UNASKED),
            }
            for style in self.styles
        }

    def _contractions(self, outputs: Outputs, rows: Rows) -> Json:
        counts = {
            name: [share_counts([has_contraction(lines[row]) for row in rows]) for lines in outputs[variant]]
            for name, variant in self.variants.items()
        }
        first, second = (counts[style] for style in self.styles)
        # Subtract the hits, and keep the number of sentences.
        gap = [one - other * [1, 0] for one, other in zip(first, second, strict=True)]
        return {
            "rate": {name: Scores(tables, percent, outputs.system) for name, tables in counts.items()},
            "gap": Scores(gap, percent, outputs.system),
        }

    def _changes(self, test: Scorer, outputs: Outputs) -> Json:
        found = [changes(*pair, test.lang) for pair in self._pairs(test, outputs)]
        return {kind: summarise([sum(model[kind]) for model in found]) for kind in found[0]}

    def _examples(self, test: Scorer, outputs: Outputs) -> list[Json]:
        rows = example_rows(test.corpus, _contraction_splits(test).get("contracted", []))
        return [
            test.corpus.example(row, {name: outputs[x][0][row] for name, x in self.variants.items()})
            for row in rows
        ]

    def _pairs(self, test: Scorer, outputs: Outputs) -> list[tuple[list[str], list[str]]]:
        """For each model, its texts in the two styles."""
        first, second = (
            [texts_of(x, test.rows) for x in outputs[self.variants[style]]] for style in self.styles
        )
        return list(zip(first, second, strict=True))


def _contraction_splits(test: Scorer) -> dict[str, Rows]:
    """The sets of rows over which contractions are counted, if the language has rules for them."""
    if not language(test.lang).has_contraction_rules:
        return {}
    return {"all": test.rows, "contracted": [row for row, x in test.references.items() if has_contraction(x)]}


def _side_by_side(first: Json, second: Json, path: str = "") -> Iterator[tuple[str, Scores, Scores]]:
    """Each of two systems' nested scores, with its path in results.json."""
    for name, own in first.items():
        if isinstance(own, Scores):
            yield path + name, own, second[name]
        else:
            yield from _side_by_side(own, second[name], f"{path}{name}.")


def _summaries(own: Json, baseline: Json) -> Json:
    """Summarise each of the nested scores against the baseline's score in the same place."""
    return {
        name: x.summary_against(baseline[name]) if isinstance(x, Scores) else _summaries(x, baseline[name])
        for name, x in own.items()
    }
