"""The sections of results.json. Each takes one system's outputs. None marks what it cannot express."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from data_prep.common.attribute import Attribute
from fairseq_control.evaluation import attributes, length, monotonicity, plan, politeness
from fairseq_control.evaluation.bootstrap import Json, Scores, number, percent, ratio, share_counts, summarise
from fairseq_control.evaluation.judge import Judge, Lines, Rows
from fairseq_control.evaluation.outputs import Outputs
from fairseq_control.evaluation.quality import METRICS
from fairseq_control.evaluation.rewriter import rewrite
from fairseq_control.evaluation.style import StyleSection
from fairseq_control.evaluation.survival import KINDS, Survival
from fairseq_control.evaluation.systems import Model


def baseline_mode(baseline: Outputs) -> str:
    return "neutral" if baseline["neutral"] else "oracle"


class Sections:
    def __init__(
        self,
        judge: Judge,
        baseline: Outputs,
        styles: Sequence[str],
        reported: Sequence[tuple[Attribute, Model]],
    ) -> None:
        self.reported = reported
        self.judge, self.baseline, self.styles = judge, baseline, styles
        self.corpus, self.rows = judge.corpus, judge.corpus.rows
        languages = judge.annotator.source_lang, judge.lang
        self._survival = Survival(*languages, self.corpus.sources, self.corpus.references)
        self._baseline_scores = cache(lambda name: self._quality(name, baseline, baseline_mode(baseline)))

    def references(self, sections: Sequence[str]) -> Json:
        facts: Json = {}
        if "politeness" in sections:
            facts["levels"] = {level: len(rows) for level, rows in self.judge.splits.items()}
        if "monotonicity" in sections:
            order = self.judge.order(self.judge.references, self.rows)
            facts |= {"delta": number(monotonicity.mean_delta(order)), "mass": monotonicity.mass(order)}
        if "survival" in sections:
            facts["survival"] = {kind: self._survival.total(kind) for kind in KINDS}
        if "style" in sections:
            facts |= self._style.references()
        return facts

    def quality(self, outputs: Outputs) -> Json:
        def score(name: str, mode: str) -> Json:
            baseline = self._baseline_scores(name)
            is_baseline = outputs is self.baseline and mode == baseline_mode(outputs)
            return (baseline if is_baseline else self._quality(name, outputs, mode)).beside(baseline)

        return {
            mode: {name: score(name, mode) for name in METRICS} if outputs[mode] else None
            for mode in plan.MODES
        }

    def length(self, outputs: Outputs) -> Json:
        references = [subwords.encode(self.corpus.references) for subwords in outputs.subwords]

        def measure(translations: list[Lines], interval: bool = True) -> Json | None:
            if not translations:
                return None
            counts = list(map(length.counts, self._encode(outputs, translations, self.rows), references))
            return {
                "shift": Scores(counts, length.shift, outputs.system).summary(interval),
                "ratio": Scores(counts, length.total_ratio).summary(),
                "runaways": Scores(counts, length.runaways).summary(),
                "bleu": self.judge.quality("bleu", translations, self.rows).summary(),
            }

        return {
            "neutral": measure(outputs["neutral"]),
            "factors": {f"{f:g}": measure(outputs[setting]) for f, setting in plan.FACTORS.items()},
            "buckets": {f"{k:+d}": measure(outputs[setting]) for k, setting in plan.SHIFTS.items()},
            "rewriter": {f"{f:g}": measure(self._rewritten(outputs, f), False) for f in plan.FACTORS},
        }

    def politeness(self, outputs: Outputs) -> Json:
        judge = self.judge

        def accuracy(translations: list[Lines], level: str, rows: Rows) -> Json:
            labels = [judge.labels(lines, rows) for lines in translations]
            return politeness.accuracy(labels, level, outputs.system)

        def measure(translations: list[Lines], level: str) -> Json | None:
            if not translations:
                return None
            by_reference = {
                register: accuracy(translations, level, judge.rows_in(register))
                | {"bleu": judge.quality("bleu", translations, judge.rows_in(register)).summary()}
                for register in politeness.OPPOSITE
            }
            return accuracy(translations, level, judge.marked) | {"by_reference": by_reference}

        def requested(tuned: bool) -> Json:
            return {x: measure(outputs[plan.politeness_setting(x, tuned)], x) for x in judge.marked_levels}

        def splits(translations: list[Lines]) -> Json:
            rows = {"all": self.rows, **judge.splits}
            return {name: judge.quality("bleu", translations, rows[name]).summary() for name in rows}

        return {
            "neutral": {register: measure(outputs["neutral"], register) for register in politeness.OPPOSITE},
            "requested": requested(tuned=False),
            "tuned": requested(tuned=True),
            "bleu": {mode: splits(outputs[mode]) if outputs[mode] else None for mode in plan.MODES},
        }

    def monotonicity(self, outputs: Outputs) -> Json:
        references = self.judge.order(self.judge.references, self.rows)

        def measure(setting: str, curve: bool) -> Json | None:
            if not outputs[setting]:
                return None
            orders = [self.judge.order(lines, self.rows) for lines in outputs[setting]]
            return {
                "delta": summarise([monotonicity.mean_delta(order) for order in orders]),
                "bleu": self._quality("bleu", outputs, setting).summary(),
            } | ({"relative": monotonicity.relative(orders, references)} if curve else {})

        return {
            "requested": {f"{d:g}": measure(x, False) for d, x in plan.deltas(self.judge.lang).items()},
            **{name: measure(setting, True) for name, setting in plan.orders(self.judge.lang).items()},
        }

    def attributes(self, outputs: Outputs) -> Json:
        return {x.name: attributes.measure(x, model, self.judge, outputs) for x, model in self.reported}

    def style(self, outputs: Outputs) -> Json:
        return self._style.measure(outputs)

    def survival(self, outputs: Outputs) -> Json:
        def measure(translations: list[Lines]) -> Json | None:
            counts = [self._survival.counts(_texts(lines, self.rows)) for lines in translations]
            return {k: Scores([x[k] for x in counts], percent).summary() for k in KINDS} if counts else None

        return {
            "neutral": measure(outputs["neutral"]),
            "factors": {f"{f:g}": measure(outputs[setting]) for f, setting in plan.SHORTENINGS.items()},
            "rewriter": {f"{f:g}": measure(self._rewritten(outputs, f)) for f in plan.SHORTENINGS},
        }

    def interference(self, outputs: Outputs) -> Json:
        """How each attribute changes from the model's unasked output, when one dial is turned."""
        judge, unasked = self.judge, outputs[plan.DEFAULT]

        def measure(turned: list[Lines], rows: Rows) -> Json:
            pairs = list(zip(turned, unasked, strict=True))
            counts = map(length.counts, *(self._encode(outputs, side, rows) for side in (turned, unasked)))
            changes = {"length": summarise([100 * (ratio(table.sum(0)) - 1) for table in counts])}
            if judge.levels:
                registers = [[politeness.registers(judge.labels(x, rows)) for x in pair] for pair in pairs]
                changed = [share_counts(np.not_equal(*pair)) for pair in registers]
                changes["register"] = Scores(changed, percent).summary()
            if judge.aligns:
                deltas = [[monotonicity.mean_delta(judge.order(x, rows)) for x in pair] for pair in pairs]
                changes["delta"] = summarise([after - before for after, before in deltas])
            return changes

        return {
            setting: measure(outputs[setting], rows) if outputs[setting] and rows else None
            for setting, rows in plan.probes(judge).items()
        }

    def examples(self, outputs: Outputs) -> list[Json]:
        """From the system's first model."""
        settings = [x for x in ["neutral", "oracle", *plan.probes(self.judge)] if outputs[x]]
        return [
            self.corpus.example(row)
            | {"outputs": {setting: outputs[setting][0][row] for setting in settings}}
            for row in plan.example_rows(self.judge)
        ]

    @cached_property
    def _style(self) -> StyleSection:
        return StyleSection(self.judge, self.styles, self.baseline)

    def _quality(self, name: str, outputs: Outputs, setting: str) -> Scores:
        return self.judge.quality(name, outputs[setting], self.rows, outputs.system)

    def _encode(self, outputs: Outputs, translations: list[Lines], rows: Rows) -> list[list[list[int]]]:
        models = zip(outputs.subwords, translations, strict=True)
        return [subwords.encode(_texts(lines, rows)) for subwords, lines in models]

    def _rewritten(self, outputs: Outputs, factor: float) -> list[Lines]:
        return [
            dict(enumerate(rewrite(subwords, _texts(lines, self.rows), self.corpus.references, factor)))
            for subwords, lines in zip(outputs.subwords, outputs["neutral"], strict=False)
        ]


def _texts(lines: Lines, rows: Rows) -> list[str]:
    return [lines[row] for row in rows]
