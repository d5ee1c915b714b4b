"""All that the models of one system wrote for one corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

from data_prep.common.subwords import Subwords
from fairseq_control.evaluation.judge import Lines


@dataclass(frozen=True)
class Outputs:
    system: str
    subwords: Sequence[Subwords]  # for each model: its target side's
    translations: Sequence[dict[str, Lines]]  # for each model, by setting

    def __getitem__(self, setting: str) -> list[Lines]:
        """Each model's translations, or none at all unless every model can express the setting."""
        found = [model[setting] for model in self.translations if setting in model]
        return found if len(found) == len(self.translations) else []
