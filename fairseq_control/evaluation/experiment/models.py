"""The models under evaluation, checked before any work is done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from data_prep.annotate.functions import Function
from data_prep.common.errors import InputError
from data_prep.common.manifest import TABLE_FILE
from data_prep.languages import language
from data_prep.politeness.learned.annotator import LearnedAnnotator
from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.experiment.names import group_models
from fairseq_control.translate.translator import Translator


@dataclass(frozen=True)
class Model:
    """A loaded model folder. The models of one system are its seeds."""

    path: Path
    translator: Translator
    system: str
    seed: int  # its place among the models of its system, from 1

    @property
    def can_align(self) -> bool:
        return (self.path / TABLE_FILE).is_file()

    @property
    def languages(self) -> tuple[str, str]:
        return self.translator.source_lang, self.translator.target_lang

    @property
    def own_names(self) -> list[str]:
        return [attribute.name for attribute in self.translator.dials.attributes if attribute.is_own]

    @property
    def kind(self) -> Json:
        """The control method and the dials, which all seeds of a system must share."""
        dials = self.translator.dials
        return {
            "method": dials.method if dials.attributes else None,
            "attributes": dials.names,
            "continuous": dials.continuous,
            "style": dials.style and dials.style.name,
        }

    def check_source_lengths(self, corpus: Corpus) -> None:
        limit = self.translator.backend.max_source
        sources = self.translator.vocabulary.source.encode(corpus.sources)
        for line, source in zip(corpus.lines, sources, strict=True):
            if len(source) > limit:
                raise InputError(
                    f"{corpus.prefix}, line {line} has {len(source)} subwords and {self.path} takes {limit}"
                )


def load_systems(
    arguments: Sequence[str], device: str | None, annotators: Mapping[str, Function]
) -> dict[str, list[Model]]:
    """Load the models, grouped by system, and check that they can be compared."""
    # Requests outside the training range are allowed, because the report should show where a dial fails.
    systems = {
        name: [
            Model(
                path,
                Translator.load(
                    path, device=device, exact=True, allow_out_of_range=True, annotators=annotators
                ),
                name,
                seed,
            )
            for seed, path in enumerate(paths, start=1)
        ]
        for name, paths in group_models(arguments).items()
    }
    known = {name for models in systems.values() for x in models for name in x.own_names}
    if isinstance(annotators.get("politeness"), LearnedAnnotator):  # it replaces the models' own
        known.add("politeness")
    if unused := sorted(set(annotators) - known):
        raise InputError(f"--annotator {unused[0]}: no model has an attribute of your own by that name")
    first = next(iter(systems.values()))[0]
    for name, models in systems.items():
        for model in models:
            if list(map(language, model.languages)) != list(map(language, first.languages)):
                raise InputError(
                    f"{first.path} translates {'-'.join(first.languages)} "
                    f"but {model.path} translates {'-'.join(model.languages)}"
                )
            if model.kind != models[0].kind:
                raise InputError(
                    f"{models[0].path} and {model.path} differ in their method or attributes, "
                    f"so they cannot be seeds of {name}; give them different names"
                )
            if "monotonicity" in model.translator.dials.names and not model.can_align:
                raise InputError(
                    f"{model.path} has no alignment table, which the oracle needs; export it with --data"
                )
    return systems
