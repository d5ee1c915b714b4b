"""The style section of results.json: how far a system's two styles differ, and at what cost."""

from collections.abc import Sequence
from functools import cache

from fairseq_control.evaluation import changes, contractions, plan
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, ratio, share_counts, summarise
from fairseq_control.evaluation.judge import Judge
from fairseq_control.evaluation.lepod import measure as lepod
from fairseq_control.evaluation.lepod.linker import Linker
from fairseq_control.evaluation.outputs import Outputs


class StyleSection:
    def __init__(self, judge: Judge, styles: Sequence[str], baseline: Outputs) -> None:
        self.judge, self.corpus, self.baseline = judge, judge.corpus, baseline
        self.settings = {"neutral": plan.DEFAULT} | {style: plan.style_setting(style) for style in styles}
        self.styles, self._align = styles, cache(Linker(judge.lang).align)
        # The rows over which contractions are counted.
        self.splits: dict[str, Sequence[int]] = {}
        if judge.lang == contractions.LANG:
            contracted = [row for row, x in judge.references.items() if contractions.has_contraction(x)]
            self.splits = {"all": self.corpus.rows, "contracted": contracted}
        self._baseline_scores = self._scores(baseline)

    def references(self) -> Json:
        return {"contracted": len(self.splits["contracted"])} if self.splits else {}

    def measure(self, outputs: Outputs) -> Json:
        scores = self._baseline_scores if outputs is self.baseline else self._scores(outputs)
        return _beside(scores, self._baseline_scores) | {
            "changes": self._changes(outputs),
            "examples": self._examples(outputs),
        }

    def _scores(self, outputs: Outputs) -> Json:
        pairs, system = self._pairs(outputs), outputs.system
        differences = [lepod.counts(map(self._align, *pair)) for pair in pairs]
        scores = {
            "bleu": {
                name: self.judge.quality("bleu", outputs[setting], self.corpus.rows, system)
                for name, setting in self.settings.items()
            },
            "led": Scores(differences, lepod.led, system),
            "pod": Scores(differences, lepod.pod, system),
            "identical": Scores([share_counts(changes.identical(*pair)) for pair in pairs], percent, system),
            "length_difference": Scores([changes.length_counts(*pair) for pair in pairs], ratio, system),
        }
        rates = {split: self._rates(outputs, rows) for split, rows in self.splits.items()}
        return {**scores, "contractions": rates} if rates else scores

    def _rates(self, outputs: Outputs, rows: Sequence[int]) -> Json:
        counts = {
            name: [
                share_counts([contractions.has_contraction(x[row]) for row in rows]) for x in outputs[setting]
            ]
            for name, setting in self.settings.items()
        }
        first, second = (counts[style] for style in self.styles)
        # The difference of the hits, over the same sentences.
        gap = [one - other * [1, 0] for one, other in zip(first, second, strict=True)]
        return {
            "rate": {name: Scores(tables, percent, outputs.system) for name, tables in counts.items()},
            "gap": Scores(gap, percent, outputs.system),
        }

    def _changes(self, outputs: Outputs) -> Json:
        found = [
            {"identical": changes.identical(*pair), **changes.changed(*pair, self.judge.lang)}
            for pair in self._pairs(outputs)
        ]
        return {kind: summarise([sum(model[kind]) for model in found]) for kind in found[0]}

    def _examples(self, outputs: Outputs) -> list[Json]:
        rows = plan.longer_sample(self.corpus, self.splits.get("contracted") or self.corpus.rows)
        return [
            self.corpus.example(row)
            | {"outputs": {name: outputs[x][0][row] for name, x in self.settings.items()}}
            for row in rows
        ]

    def _pairs(self, outputs: Outputs) -> list[tuple[list[str], list[str]]]:
        """For each model, its texts in the two styles."""
        first, second = (
            [[lines[row] for row in self.corpus.rows] for lines in outputs[self.settings[style]]]
            for style in self.styles
        )
        return list(zip(first, second, strict=True))


def _beside(own: Json, baseline: Json) -> Json:
    """Each of the nested scores as a figure, against the baseline's in the same place."""
    return {
        name: x.beside(baseline[name]) if isinstance(x, Scores) else _beside(x, baseline[name])
        for name, x in own.items()
    }
