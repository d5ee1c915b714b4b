"""The requests of a run of fairseq: one for all lines, or one for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import Request, RequestParser
from fairseq_control.controls.values import resolve
from fairseq_control.tasks.config import ControlledTranslationConfig


@dataclass(frozen=True)
class Requests:
    listed: list[Request]
    origin: str | None = None  # what messages call them, if there is one for each line

    @classmethod
    def read(
        cls, cfg: ControlledTranslationConfig, dials: Dials, given: str | Sequence[str] | None = None
    ) -> "Requests":
        """The requests of the task's flags, unless a call in Python has `given` its own."""
        parser = RequestParser(dials, cfg.allow_out_of_range)
        if given is not None and not isinstance(given, str):
            return cls([parser.parse(text) for text in given], "attr_weights")
        if given is None and cfg.attr_file:
            return cls(list(parser.parse_file(Path(cfg.attr_file))), cfg.attr_file)
        return cls([parser.parse((cfg.attr_weights or "") if given is None else given)])

    def of(self, sample: dict[str, Any]) -> list[Request]:
        """The request for each sentence of a batch."""
        lines = sample["id"].tolist()
        if self.origin and max(lines) >= len(self.listed):
            raise InputError(f"{self.origin} has {len(self.listed)} lines but the input has more")
        return [self.listed[line if self.origin else 0] for line in lines]

    def controls_for_references(self, sample: dict[str, Any], dials: Dials) -> np.ndarray:
        """The controls under which a batch's references are scored."""
        return resolve(dials, self.of(sample), partial(annotated_values, sample, dials), _no_translation)


def annotated_values(sample: dict[str, Any], dials: Dials, name: str) -> np.ndarray:
    """The values that `oracle` gives an attribute in a batch."""
    if "annotations" not in sample:
        raise InputError("oracle needs references: use fairseq-generate, or translate with --references")
    return sample["annotations"][:, dials.names.index(name)].cpu().numpy()


def _no_translation(_: object) -> NoReturn:
    raise InputError("neutral:F and percentages need a translation, and scoring references makes none")
