"""The whole evaluation: choose the sections, tune on dev, translate, measure, and write the report."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from data_prep import politeness
from data_prep.common.errors import InputError
from data_prep.common.files import new_folder, write_versioned
from fairseq_control import __version__
from fairseq_control.evaluation.bootstrap import RESAMPLES, Json
from fairseq_control.evaluation.experiment.archive import save_translations
from fairseq_control.evaluation.experiment.experiment import TEST, Experiment
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import quality_metrics
from fairseq_control.evaluation.experiment.tuning import tune
from fairseq_control.evaluation.experiment.variants import Plan, merge_plans
from fairseq_control.evaluation.report.page import Part, write_report
from fairseq_control.evaluation.sections.base import Section, find_sections
from fairseq_control.evaluation.sections.comparisons import Comparisons
from fairseq_control.evaluation.settings import EvaluateSettings

logger = logging.getLogger(__name__)

RESULTS_FILE, FORMAT, VERSION = "results.json", "fairseq-control report", 1


def evaluate(settings: EvaluateSettings, out: Path) -> Json:
    """Write the report to the new folder `out`, and return the content of its results.json."""
    with new_folder(out) as folder:
        evaluation = Evaluation(settings)
        results = evaluation.run()
        results["translations"] = save_translations(evaluation.experiment.archive, folder)
        write_versioned(folder / RESULTS_FILE, FORMAT, VERSION, results)
        parts = [Part(x.name, x.title, x.template, x.charts(results)) for x in evaluation.sections]
        write_report(results, parts, folder)
    return results


class Evaluation:
    """Runs the sections on an experiment. All input is checked on construction, before any translating."""

    def __init__(self, settings: EvaluateSettings) -> None:
        candidates = _sections_with_text(settings)
        self.experiment = Experiment(settings)
        wanted = [x for x in candidates if settings.sections or x.applies(self.experiment)]
        obstacles = {x: x.obstacle(self.experiment) for x in wanted}
        left_out = [f"{x.name.capitalize()} is left out: {why}." for x, why in obstacles.items() if why]
        self.sections = [x(self.experiment) for x in wanted if not obstacles[x]]
        if not self.sections:
            raise InputError(f"nothing to evaluate. {' '.join(left_out)}")
        if settings.lengths and not any(section.uses_lengths for section in self.sections):
            raise InputError(
                "--lengths would do nothing: it needs --test, a model with the length dial, "
                "and the section length, survival or meaning"
            )
        if Comparisons not in wanted and not all(x.is_of_systems for x in self.experiment.comparisons):
            raise InputError("--compare with a mode needs --test, and a section that uses it")
        self.notes = [*dict.fromkeys(note for x in self.sections for note in x.notes()), *left_out]

    def run(self) -> Json:
        experiment, dev = self.experiment, self.experiment.dev
        for note in self.notes:
            logger.warning(note)
        tunings = {name: list(map(self._tune, models)) for name, models in experiment.systems.items()}
        sets = {name: self._measure(name, tunings) for name in experiment.tests}
        results: Json = {
            "release": __version__,
            "source_lang": experiment.source_lang,
            "target_lang": experiment.target_lang,
            "search": {"beam": experiment.options.beam, "lenpen": experiment.options.lenpen},
            "signatures": {name: x.signature for name, x in quality_metrics(experiment.target_lang).items()},
            "resamples": RESAMPLES,
            "measured_with": str(experiment.measurer.path),
            "politeness_rules": politeness.name_of(experiment.annotator.rules),
            "dev": dev and {"prefix": dev.corpus.prefix, "sentences": len(dev.rows)},
            "notes": self.notes,
            "sections": [section.name for section in self.sections],
            "styles": [],
            "systems": {
                name: {"models": [str(x.path) for x in models], **models[0].kind, "tuning": tunings[name]}
                for name, models in experiment.systems.items()
            },
            "sets": {name: found for name, found in sets.items() if found},
            "transfer": None,  # the format has this key, and "styles", even if no section fills them
        }
        for section in self.sections:
            section.finish(results)
        return results

    def _tune(self, model: Model) -> Json:
        dev = self.experiment.dev
        if not dev:
            return {}
        sweeps = {name: sweep for x in self.sections for name, sweep in x.sweeps(model, dev).items()}
        return tune(sweeps, partial(self.experiment.translate, model, "dev", dev.corpus))

    def _measure(self, name: str, tunings: dict[str, list[Json]]) -> Json:
        """The results for one test set. They are empty if no section uses it."""
        test = self.experiment.tests[name]
        sections = [x for x in self.sections if x.text == "test" and (name == TEST or x.out_of_domain)]
        if not sections:
            return {}
        plan = merge_plans(section.plan(test) for section in sections)
        systems = [self._translate(system, own, name, plan) for system, own in tunings.items()]
        logger.info("measuring %s", name)
        results = {
            "prefix": test.corpus.prefix,
            "sentences": len(test.rows),
            "references": {key: x for section in sections for key, x in section.references(test).items()},
        }
        for section in sections:
            results |= section.measure_all(test, systems)
        return results

    def _translate(self, system: str, tunings: Sequence[Json], name: str, plan: Plan) -> Outputs:
        models, corpus = self.experiment.systems[system], self.experiment.tests[name].corpus
        translations = [
            self.experiment.translate(model, name, corpus, plan, tuned)
            for model, tuned in zip(models, tunings, strict=True)
        ]
        return Outputs(system, [model.translator.vocabulary.target for model in models], translations)


def _sections_with_text(settings: EvaluateSettings) -> list[type[Section]]:
    """The sections of --only, or else all whose text was given. --compare joins any that use --test."""
    if not settings.test and not settings.style_test:
        raise InputError("give --test, --style-test or both")
    sections = find_sections()
    if settings.sections:
        wanted = {x for x in sections if x.name in settings.sections}
        if settings.comparisons and any(x.text == Comparisons.text for x in wanted):
            wanted.add(Comparisons)
        sections = [x for x in sections if x in wanted]
    for section in sections if settings.sections else []:
        if not getattr(settings, section.text):
            raise InputError(f"--only {section.name} needs --{section.text.replace('_', '-')}")
    if not settings.test and (settings.dev or settings.out_of_domain):
        raise InputError("--dev and --out-of-domain need --test")
    return [x for x in sections if getattr(settings, x.text)]
