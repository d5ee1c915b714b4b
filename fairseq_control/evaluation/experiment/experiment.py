"""The systems and the text of one evaluation."""

from dataclasses import replace
from functools import cached_property

from data_prep.annotate.functions import load_functions
from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import Corpus, Lines
from fairseq_control.evaluation.experiment.archive import Entry
from fairseq_control.evaluation.experiment.comparisons import read_comparison
from fairseq_control.evaluation.experiment.models import Model, load_systems
from fairseq_control.evaluation.experiment.names import distinct_names
from fairseq_control.evaluation.experiment.runner import translate
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import Plan, length_variant, merge_plans, request_for
from fairseq_control.evaluation.settings import DEFAULT_LENGTHS, DEFAULT_STYLES, EvaluateSettings
from fairseq_control.search.options import SearchOptions

TEST = "test"  # the name of the in-domain test set


class Experiment:
    """Loads and checks the models and the test and dev sets."""

    def __init__(self, settings: EvaluateSettings) -> None:
        self.settings = settings
        self.options = SearchOptions(settings.beam, settings.lenpen)
        self.systems = load_systems(settings.models, settings.device, load_functions(settings.annotators))
        self.models = [model for models in self.systems.values() for model in models]
        # One alignment table and one politeness annotator measure the output of all models.
        self.measurer = next((model for model in self.models if model.can_align), self.models[0])
        attributes = [x for model in (self.measurer, *self.models) for x in model.translator.dials.attributes]
        self.annotator = replace(self.measurer.translator.annotator, attributes=attributes)
        self.source_lang, self.target_lang = self.measurer.languages
        self.comparisons = [
            read_comparison(x, self.systems, bool(settings.dev)) for x in settings.comparisons
        ]
        self.length_variants = {
            factor: length_variant(factor) for factor in settings.lengths or DEFAULT_LENGTHS
        }
        self.archive: list[Entry] = []  # all that has been translated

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

    @property
    def shortenings(self) -> dict[float, str]:
        """The length variants that are no longer than the reference."""
        return {factor: variant for factor, variant in self.length_variants.items() if factor <= 1}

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

    def check_source_lengths(self, corpus: Corpus) -> None:
        for model in self.models:
            model.check_source_lengths(corpus)

    def translate(
        self, model: Model, set_name: str, corpus: Corpus, plan: Plan, tuned: Json | None = None
    ) -> dict[str, Lines]:
        """Translate the variants of `plan` that the model can express. `tuned` is what `tune` gave for it."""
        chosen = {variant: best["request"] for variant, best in (tuned or {}).items()}
        requests = {
            variant: request
            for variant in plan
            if (request := chosen.get(variant) or request_for(model.translator, variant))
        }
        rows = merge_plans({request: plan[variant]} for variant, request in requests.items())
        seeds = len(self.systems[model.system])
        title = f"{model.system} {model.seed}/{seeds}" if seeds > 1 else model.system
        found = translate(model.translator, corpus, rows, self.options, f"{title} on {set_name}")
        self.archive += [
            Entry(set_name, corpus, model, variant or request, request, found[request])
            for variant, request in requests.items()
            if found[request]
        ]
        return {variant: found[request] for variant, request in requests.items()}

    def _read(self, prefix: str) -> Scorer:
        corpus = Corpus.read(prefix, self.source_lang, self.target_lang, self.settings.max_sentences)
        self.check_source_lengths(corpus)
        return Scorer(corpus, self.annotator, self.measurer.can_align)
