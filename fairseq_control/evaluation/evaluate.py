"""The whole evaluation: tune on dev, translate each test set, measure, and write the report."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from data_prep.annotate.functions import load_functions
from data_prep.common.errors import InputError
from data_prep.common.files import new_folder, write_versioned
from fairseq_control import __version__
from fairseq_control.evaluation import attributes, scope, transfer
from fairseq_control.evaluation.bootstrap import RESAMPLES, Json
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.directions import Direction, read_directions
from fairseq_control.evaluation.judge import Judge, Lines
from fairseq_control.evaluation.lepod.linker import Linker
from fairseq_control.evaluation.names import distinct_names
from fairseq_control.evaluation.outputs import Outputs
from fairseq_control.evaluation.plan import Plan, plan_for
from fairseq_control.evaluation.quality import METRICS, Metric
from fairseq_control.evaluation.report import write_report
from fairseq_control.evaluation.runner import request_for, translate
from fairseq_control.evaluation.sections import Sections, baseline_mode
from fairseq_control.evaluation.settings import OUT_OF_DOMAIN_SECTIONS, TRANSFER, EvaluateSettings
from fairseq_control.evaluation.systems import Model, load_systems
from fairseq_control.evaluation.tuning import tune
from fairseq_control.search.options import SearchOptions

RESULTS_FILE, FORMAT, VERSION = "results.json", "fairseq-control report", 1
TEST = "test"


def evaluate(settings: EvaluateSettings, out: Path) -> Json:
    with new_folder(out) as folder:
        results = Evaluation(settings).run()
        write_versioned(folder / RESULTS_FILE, FORMAT, VERSION, results)
        write_report(results, folder)
    return results


class Evaluation:
    def __init__(self, settings: EvaluateSettings) -> None:
        scope.check_inputs(settings)
        self.settings = settings
        self.options = SearchOptions(settings.beam, settings.lenpen)
        self.systems = load_systems(settings.models, settings.device, load_functions(settings.annotators))
        self.models = [model for models in self.systems.values() for model in models]
        # This model's politeness rules and alignment table measure the output of all.
        self.measurer = next((model for model in self.models if model.aligns), self.models[0])

        self.sections, self.notes = scope.choose_sections(settings, self.models)
        self.styles = (
            scope.choose_styles(settings, self.models) if {"style", TRANSFER} & {*self.sections} else []
        )
        rewriting = settings.style_test if TRANSFER in self.sections else None
        self.directions = self._directions(rewriting) if rewriting else []

        prefixes = [settings.test, *settings.out_of_domain] if settings.test else []
        names = [TEST, *distinct_names(settings.out_of_domain, [TEST])]
        self.tests = dict(zip(names, map(self._judge, prefixes), strict=False))
        self.dev = self._judge(settings.dev) if settings.dev else None
        for judge in self.tests.values():
            if self.dev and self.dev.corpus.sources == judge.corpus.sources:
                raise InputError(f"--dev holds the sentences of {judge.corpus.prefix}; tune on other text")

    def run(self) -> Json:
        for note in self.notes:
            print(note, file=sys.stderr)
        tunings = {name: self._tune(name) for name in self.systems}
        sets = {name: self._evaluate(name, tunings) for name in self.tests}
        source_lang, target_lang = self.measurer.languages
        signatures = {name: Metric(name, target_lang).signature for name in METRICS}
        if "style" in self.sections:
            signatures["lepod"] = Linker(target_lang).signature
        return {
            "release": __version__,
            "source_lang": source_lang,
            "target_lang": target_lang,
            "search": {"beam": self.options.beam, "lenpen": self.options.lenpen},
            "signatures": signatures,
            "resamples": RESAMPLES,
            "measured_with": str(self.measurer.path),
            "politeness_rules": self.measurer.translator.annotator.rules,
            "dev": self.dev and {"prefix": self.dev.corpus.prefix, "sentences": len(self.dev.corpus.rows)},
            "notes": self.notes,
            "sections": self.sections,
            "styles": self.styles,
            "systems": {
                name: {
                    "models": [str(model.path) for model in models],
                    **models[0].kind,
                    "tuning": tunings[name],
                }
                for name, models in self.systems.items()
            },
            "sets": {name: results for name, results in sets.items() if results},
            TRANSFER: self._transfer() if self.directions else None,
        }

    def _judge(self, prefix: str) -> Judge:
        corpus = Corpus.read(prefix, *self.measurer.languages, self.settings.max_sentences)
        for model in self.models:
            model.check_fits(corpus)
        return Judge(corpus, self.measurer.translator.annotator, self.measurer.aligns)

    def _directions(self, prefix: str) -> list[Direction]:
        directions = read_directions(prefix, self.styles, self.settings.max_sentences)
        for model, direction in product(self.models, directions):
            model.check_fits(direction.corpus)
        return directions

    def _transfer(self) -> Json:
        rewrites = {
            name: [
                transfer.rewrite(model, self.directions, self.options, title)
                for model, title in zip(models, self._titles(name), strict=True)
            ]
            for name, models in self.systems.items()
        }
        lang = self.measurer.translator.target_lang
        return {
            "prefix": self.settings.style_test,
            "directions": {x.name: transfer.measure(x, rewrites, lang) for x in self.directions},
        }

    def _titles(self, system: str) -> list[str]:
        count = len(self.systems[system])
        return [system] if count == 1 else [f"{system} {n + 1}/{count}" for n in range(count)]

    def _tune(self, system: str) -> list[Json]:
        return [
            tune(model.translator, self.dev, self.sections, self.options, f"{title} on dev")
            if self.dev
            else {}
            for model, title in zip(self.systems[system], self._titles(system), strict=True)
        ]

    def _evaluate(self, name: str, tunings: dict[str, list[Json]]) -> Json:
        judge = self.tests[name]
        wanted = [
            x for x in self.sections if (x != TRANSFER if name == TEST else x in OUT_OF_DOMAIN_SECTIONS)
        ]
        if not wanted:
            return {}
        reported = attributes.reported(self.models)
        plan = plan_for(judge, wanted, self.styles, attributes.plan_for(reported, judge.corpus))
        outputs = [self._outputs(system, tunings[system], name, plan) for system in self.systems]
        print(f"measuring {name}", file=sys.stderr)
        sections = Sections(judge, outputs[0], self.styles, reported)
        results = {
            "prefix": judge.corpus.prefix,
            "sentences": len(judge.corpus.rows),
            "references": sections.references(wanted),
        }
        if "quality" in wanted:
            results["baseline"] = {"system": outputs[0].system, "mode": baseline_mode(outputs[0])}
        return results | {x: {own.system: getattr(sections, x)(own) for own in outputs} for x in wanted}

    def _outputs(self, system: str, tunings: Sequence[Json], name: str, plan: Plan) -> Outputs:
        models, corpus = self.systems[system], self.tests[name].corpus
        translations = [
            self._translate(model, tuning, corpus, plan, f"{title} on {name}")
            for model, tuning, title in zip(models, tunings, self._titles(system), strict=True)
        ]
        return Outputs(system, [model.translator.vocabulary.target for model in models], translations)

    def _translate(
        self, model: Model, tuning: Json, corpus: Corpus, plan: Plan, title: str
    ) -> dict[str, Lines]:
        requests = {
            setting: request
            for setting in plan
            if (request := tuning.get(setting, {}).get("request") or request_for(model.translator, setting))
        }
        rows: dict[str, list[int]] = defaultdict(list)
        for setting, request in requests.items():
            rows[request] += plan[setting]
        found = translate(model.translator, corpus, rows, self.options, title)
        return {setting: found[request] for setting, request in requests.items()}
