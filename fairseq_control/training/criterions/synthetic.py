"""The base class of online style inference and online target inference."""

from typing import Any

import numpy as np
from torch import Tensor

from data_prep.common.errors import InputError
from fairseq_control.models.controlled import ControlledModel
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropy


class SyntheticSupervision(ControlledCrossEntropy):
    """Fine-tunes a model that knows its styles. Validation uses the plain loss."""

    def __init__(self, task: Any, sentence_avg: bool, label_smoothing: float) -> None:
        super().__init__(task, sentence_avg, label_smoothing)
        dials = getattr(getattr(task, "model", None), "dials", None)
        if dials is None or dials.style is None:
            raise InputError(
                "this criterion needs a controlled model with a style: prepare the data with --style-train, "
                "and keep the style in --attrs"
            )
        self.style = dials.style
        self.column = dials.attributes.index(dials.style)

    def unlabelled_pairs(self, sample: dict[str, Any]) -> tuple[np.ndarray, list[Tensor], list[Tensor]]:
        """The rows whose style is neither known nor masked, with their sources and targets."""
        dataset, ids = self.task.dataset(self.task.cfg.train_subset), sample["id"].cpu().numpy()
        is_unlabelled = np.isnan(dataset.values(ids)[:, self.column]) & ~dataset.masked[ids, self.column]
        rows = np.flatnonzero(is_unlabelled & (dataset.dataset.tgt_sizes[ids] > 1))
        pairs = [dataset[index] for index in ids[rows]]
        return rows, [pair["source"] for pair in pairs], [pair["target"] for pair in pairs]

    @staticmethod
    def unwrapped(model: Any) -> ControlledModel:
        """The model inside the distributed wrapper, which expects a backward pass for each forward pass."""
        return next(module for module in model.modules() if isinstance(module, ControlledModel))


def total(logging_outputs: list[dict[str, Any]], key: str) -> float:
    return sum(float(log.get(key, 0)) for log in logging_outputs)
