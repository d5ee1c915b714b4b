"""The translations of one test set by one system."""

from collections.abc import Sequence
from dataclasses import dataclass

from data_prep.common.subwords import Subwords
from fairseq_control.evaluation.corpus import Lines, Rows, texts_of


@dataclass(frozen=True)
class Outputs:
    system: str
    subwords: Sequence[Subwords]  # the target side's, for each model
    translations: Sequence[dict[str, Lines]]  # for each model, by variant

    def __getitem__(self, variant: str) -> list[Lines]:
        """Each model's translations, or an empty list unless every model can express the variant."""
        found = [model[variant] for model in self.translations if variant in model]
        return found if len(found) == len(self.translations) else []

    def encode(self, translations: Sequence[Lines], rows: Rows) -> list[list[list[int]]]:
        """Each model's translations of these rows, in that model's subwords."""
        models = zip(self.subwords, translations, strict=True)
        return [subwords.encode(texts_of(lines, rows)) for subwords, lines in models]
