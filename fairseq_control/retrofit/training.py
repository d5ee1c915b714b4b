"""The training loop of a retrofit: short, on one device, and the same for every kind of model."""

import math
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from tqdm import tqdm

from data_prep.common.errors import InputError
from data_prep.common.hardware import keep_freed_memory
from data_prep.common.text import chunked
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import vector_counts
from fairseq_control.controls.low_rank_scales import FORM
from fairseq_control.models.low_rank import LowRank
from fairseq_control.retrofit.examples import Batch, Examples, batched
from fairseq_control.retrofit.int8 import use_int8
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.training.hardware import has_fast_bfloat16

# An update mixes two batches, because one holds sentences of one length, and so mostly of one corpus.
BATCHES = 2
WARM_UP = 20  # updates
LAYER_LR_SCALE = 0.03  # for the model's own layers, beside the new weights
SPREAD = 1.5  # the factor by which an attribute's levels are moved apart after training
MEASURED_TOKENS = 4000


class Trainer:
    def __init__(self, model: nn.Module, settings: RetrofitSettings, device: torch.device) -> None:
        keep_freed_memory()
        self.model, self.settings = model.to(device).eval(), settings  # eval() turns dropout off
        self.precision = torch.autocast(device.type, torch.bfloat16, has_fast_bfloat16(device))
        # The fused kernel's backward pass is six times as slow in bfloat16.
        self.plain_attention = device.type == "cpu" and has_fast_bfloat16(device)
        if has_fast_bfloat16(device):  # convert the frozen weights once, not at every step
            for layer in model.modules():
                if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
                    layer.weight = nn.Parameter(layer.weight.bfloat16(), requires_grad=False)
        elif device.type == "cpu":
            use_int8(model)
        self.low_ranks = [x for x in model.modules() if isinstance(x, LowRank)]

    def learn_from_corpus(self, examples: Examples, updates: int) -> None:
        """Trains all dials but a relative length, for which a part of each low-rank update is left unused."""
        dials, rng = examples.dials, np.random.default_rng(self.settings.seed)
        if dials.relative_length:
            for module in self.low_ranks:
                module.reserve(_length_ranks(module))
        rows = examples.sample(updates * self.settings.batch_tokens, rng)
        values = examples.masked(rows, rng, has_neutral=bool(self.settings.finetune_layers))
        self._optimise(self.model, list(examples.batches(rows, values, self._batch_size)), updates, rng)
        self._spread_levels(dials)

    def learn_from_contrasts(self, contrasts: Batch, dials: Dials, updates: int) -> None:
        """Trains the relative length. Output that does not ask for it stays exactly as it is."""
        rng, count = np.random.default_rng(self.settings.seed), len(contrasts.targets)
        for module in self.low_ranks:
            ranks = _length_ranks(module) if len(dials.names) > 1 else len(module.down)
            module.train_only(_vectors(dials)["length"], ranks)
        epochs = updates * self.settings.batch_tokens / sum(len(x) + 1 for x in contrasts.targets)
        rows = np.resize(rng.permutation(count), math.ceil(count * epochs))
        batches = list[Batch]()
        for epoch in chunked(rows, count):  # sorted by length together, a pair's copies would share a batch
            sources, targets = ([side[x] for x in epoch] for side in contrasts[:2])
            batches += batched(sources, targets, contrasts.controls[epoch, :, 0], self._batch_size)
        self._optimise(nn.ModuleList(self.low_ranks), batches, updates, rng)

    @property
    def _batch_size(self) -> int:
        return max(1, self.settings.batch_tokens // BATCHES)

    def _optimise(
        self, part: nn.Module, batches: Sequence[Batch], count: int, rng: np.random.Generator
    ) -> None:
        settings = self.settings
        updates = list(chunked((batches[i] for i in rng.permutation(len(batches))), BATCHES))[:count]
        wanted = set(part.parameters())
        trained = {name: x for name, x in self.model.named_parameters() if x.requires_grad and x in wanted}
        scales = {
            name: 1 if re.search(r"\b(updates?|control)\.", name) else LAYER_LR_SCALE for name in trained
        }
        groups = [{"params": [x], "lr": settings.lr * scales[name]} for name, x in trained.items()]
        optimizer = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda done: min((done + 1) / WARM_UP, 1, 2 * (1 - done / len(updates)))
        )
        for update in tqdm(
            updates, "training", unit=" updates", mininterval=1 if sys.stderr.isatty() else 60
        ):
            for batch in update:
                (self._loss(batch) / settings.batch_tokens).backward()
            if not nn.utils.clip_grad_norm_(trained.values(), 1.0).isfinite():
                raise InputError("training diverged; try a lower --lr")
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()

    def _spread_levels(self, dials: Dials) -> None:
        """Moves the levels of each attribute apart, since a short training leaves them too close."""
        for attribute, own in zip(dials.attributes, _vectors(dials).values(), strict=True):
            counts = zip(own, attribute.level_counts.items(), strict=False)
            vectors = [index for index, (level, count) in counts if count and level != "unknown"]
            if vectors and attribute.name not in dials.defaults:
                for module in self.low_ranks:
                    module.spread(vectors, SPREAD)

    @torch.no_grad()
    def mean_loss(self, examples: Examples, is_neutral: bool) -> float:
        """The loss per token on an even sample, with no request or with each pair's own values."""
        usable = np.flatnonzero(examples.is_usable)
        rows = usable[:: 1 + examples.targets.sizes[usable].sum() // MEASURED_TOKENS]
        values = examples.values[rows] * (np.nan if is_neutral else 1)
        batches = examples.batches(rows, values, self.settings.batch_tokens)
        return float(sum(self._loss(batch) for batch in batches) / examples.targets.sizes[rows].sum())

    def _loss(self, batch: Batch) -> torch.Tensor:
        with self.precision, sdpa_kernel(SDPBackend.MATH) if self.plain_attention else nullcontext():
            return -self.model(*batch).sum()


def _length_ranks(module: LowRank) -> int:
    return math.ceil(len(module.down) / 3)


def _vectors(dials: Dials) -> dict[str, range]:
    """The indices of each attribute's vectors."""
    edges = pairwise(accumulate(vector_counts(dials, FORM), initial=0))
    return {name: range(*own) for name, own in zip(dials.names, edges, strict=True)}
