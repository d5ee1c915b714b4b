"""The systems and the text of one evaluation."""

from functools import cached_property

from data_prep.annotate.functions import load_functions
from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import Corpus, Lines
from fairseq_control.evaluation.experiment.models import Model, load_systems
from fairseq_control.evaluation.experiment.names import distinct_names
from fairseq_control.evaluation.experiment.runner import translate
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan, merge_plans, request_for
from fairseq_control.evaluation.settings import DEFAULT_STYLES, EvaluateSettings
from fairseq_control.search.options import SearchOptions

TEST = "test"  # the name of the in-domain test set


class Experiment:
    """Loads and checks the models and the test and dev sets."""

    def __init__(self, settings: EvaluateSettings) -> None:
        self.settings = settings
        self.options = SearchOptions(settings.beam, settings.lenpen)
        self.systems = load_systems(settings.models, settings.device, load_functions(settings.annotators))
        self.models = [model for models in self.systems.values() for model in models]
        # This model's politeness rules and alignment table measure the output of all.
        self.measurer = next((model for model in self.models if model.can_align), self.models[0])
        self.source_lang, self.target_lang = self.measurer.languages

        prefixes = [settings.test, *settings.out_of_domain] if settings.test else []
        names = [TEST, *distinct_names(settings.out_of_domain, [TEST])]
        self.tests = dict(zip(names, map(self._read, prefixes), strict=False))
        self.dev = self._read(settings.dev) if settings.dev else None
        for test in self.tests.values():
            if self.dev and self.dev.corpus.sources == test.corpus.sources:
                raise InputError(f"--dev holds the sentences of {test.corpus.prefix}; tune on other text")

    def has_dial(self, *names: str) -> bool:
        """Whether some model has one of these built-in dials."""
        attributes = (x for model in self.models for x in model.translator.dials.attributes)
        return any(x.name in names and not x.is_own for x in attributes)

    @property
    def has_style_dial(self) -> bool:
        return any(model.translator.dials.style for model in self.models)

    @cached_property
    def styles(self) -> list[str]:
        """The two styles, on which --styles and all models with a style dial must agree."""
        found = {str(x.path): list(style.levels) for x in self.models if (style := x.translator.dials.style)}
        if self.settings.styles:
            found = {"--styles": list(self.settings.styles), **found}
        first, styles = next(iter(found.items()), ("", list(DEFAULT_STYLES)))
        for name, own in found.items():
            if set(own) != set(styles):
                raise InputError(f"{first} has the styles {','.join(styles)} but {name} has {','.join(own)}")
        return styles

    def titled_models(self, system: str) -> list[tuple[str, Model]]:
        """A system's models, each with a title for its progress bar."""
        models = self.systems[system]
        if len(models) == 1:
            return [(system, models[0])]
        return [(f"{system} {n}/{len(models)}", model) for n, model in enumerate(models, start=1)]

    def check_source_lengths(self, corpus: Corpus) -> None:
        for model in self.models:
            model.check_source_lengths(corpus)

    def translate(
        self, model: Model, corpus: Corpus, plan: Plan, tuned: Json, title: str
    ) -> dict[str, Lines]:
        """Translate the variants of `plan` that the model can express. `tuned` is what `tune` gave for it."""
        requests = {
            variant: request
            for variant in plan
            if (request := tuned.get(variant, {}).get("request") or request_for(model.translator, variant))
        }
        rows = merge_plans({request: plan[variant]} for variant, request in requests.items())
        found = translate(model.translator, corpus, rows, self.options, title)
        return {variant: found[request] for variant, request in requests.items()}

    def _read(self, prefix: str) -> Scorer:
        corpus = Corpus.read(prefix, self.source_lang, self.target_lang, self.settings.max_sentences)
        self.check_source_lengths(corpus)
        return Scorer(corpus, self.measurer.translator.annotator, self.measurer.can_align)
