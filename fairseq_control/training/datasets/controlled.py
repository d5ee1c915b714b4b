"""Sentence pairs with their annotations, some of them masked."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import BaseWrapperDataset, LanguagePairDataset
from torch import Tensor

from fairseq_control.controls.values import controls_from_values
from fairseq_control.training.datasets.multitask import MultiTaskPairs


class ControlledDataset(BaseWrapperDataset):
    def __init__(
        self,
        pairs: LanguagePairDataset,
        annotations: np.ndarray,
        columns: Sequence[int | None],
        mask_rates: tuple[float, float],
        strength: float,
        seed: int,
        training: bool,
    ) -> None:
        """`columns` says where in `annotations` each of the model's attributes is, if it is there.

        `mask_rates` are those of each attribute on its own, and of all at once. `strength` is that of levels.
        """
        super().__init__(pairs)
        self.annotations = annotations
        self.columns = columns
        self.mask_rates = mask_rates
        self.strength = strength
        self.seed = seed
        self.training = training
        self.epoch = -1
        self.set_epoch(1)

    @property
    def can_reuse_epoch_itr_across_epochs(self) -> bool:
        """False in training, where reused loader processes would keep the first epoch's masks."""
        return not self.training

    def set_epoch(self, epoch: int) -> None:
        """Draw the epoch's masks.

        They depend on the seed and the epoch alone, so a resumed run or another worker draws the same.
        Validation keeps one mask, so that its losses can be compared.
        """
        super().set_epoch(epoch)
        epoch = epoch if self.training else 0
        if epoch != self.epoch:
            self.epoch = epoch
            rng = np.random.default_rng([self.seed, epoch])
            self.masked = rng.random((len(self), len(self.columns)), np.float32) < self.mask_rates[0]
            self.masked |= rng.random((len(self), 1), np.float32) < self.mask_rates[1]
            if isinstance(self.dataset, MultiTaskPairs):  # without its style, a rewrite has no right answer
                self.masked[self.dataset.translations :] = False

    def epoch_ids(self) -> np.ndarray:
        """The pairs that this epoch trains on. A rewrite may come several times, or not at all."""
        if isinstance(self.dataset, MultiTaskPairs):
            return self.dataset.draw(np.random.default_rng([self.seed, self.epoch, 2]))
        return np.arange(len(self))

    def ordered_indices(self) -> np.ndarray:
        order = self.dataset.ordered_indices()
        return order.repeat(np.bincount(self.epoch_ids(), minlength=len(self))[order])

    def filter_indices_by_size(self, indices: np.ndarray, max_sizes: Any) -> Any:
        return self.dataset.filter_indices_by_size(indices, max_sizes)  # the wrapper's own is a Python loop

    def values(self, ids: np.ndarray) -> np.ndarray:
        """[sentences, the model's attributes], with NaN where there is no annotation."""
        values = np.full((len(ids), len(self.columns)), np.nan)
        for i, column in enumerate(self.columns):
            if column is not None:
                values[:, i] = self.annotations[ids, column]
        return values

    def masked_controls(self, ids: np.ndarray) -> Tensor:
        values = np.where(self.masked[ids], np.nan, self.values(ids))
        return torch.from_numpy(controls_from_values(values, self.strength))

    def collater(self, samples: list[Any]) -> dict[str, Any]:
        batch = self.dataset.collater(samples)
        if batch:
            ids = batch["id"].numpy()
            batch["annotations"] = torch.from_numpy(self.values(ids))
            batch["net_input"]["controls"] = self.masked_controls(ids)
        return batch


def mostly_neutral(batch: dict[str, Any]) -> dict[str, Any]:
    """The batch with all attributes masked in three of every five sentences."""
    controls = batch["net_input"]["controls"].clone()
    controls[torch.arange(len(controls)) % 5 < 3, :, 0] = torch.nan
    return batch | {"net_input": batch["net_input"] | {"controls": controls}}
