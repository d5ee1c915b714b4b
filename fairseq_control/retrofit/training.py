"""The training loop of a retrofit: short, on one device, and the same for every kind of model."""

import math
import re
import sys
from contextlib import nullcontext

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
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.training.hardware import has_fast_bfloat16

# An update mixes two batches, because one holds sentences of one length, and so mostly of one corpus.
BATCHES = 2
WARM_UP = 20  # updates
LAYER_LR_SCALE = 0.03  # for the model's own layers, beside the new weights
SPREAD = 1.5  # the factor by which an attribute's levels are moved apart after training
# Beside other dials, the contrasts get at most this share of the tokens, and are seen at most this often.
CONTRAST_SHARE, CONTRAST_EPOCHS = 0.4, 3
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

    def train(self, examples: Examples, contrasts: Batch | None) -> None:
        settings, rng = self.settings, np.random.default_rng(self.settings.seed)
        batches = self._batches(examples, contrasts, rng)
        updates = list(chunked((batches[i] for i in rng.permutation(len(batches))), BATCHES))
        del updates[settings.updates :]

        trained = {name: x for name, x in self.model.named_parameters() if x.requires_grad}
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
        self._spread_levels(examples.dials)

    def _batches(self, examples: Examples, contrasts: Batch | None, rng: np.random.Generator) -> list[Batch]:
        """The batches of the whole training, in no useful order."""
        settings, batches = self.settings, list[Batch]()
        tokens, size = settings.updates * settings.batch_tokens, max(1, settings.batch_tokens // BATCHES)
        if contrasts:
            held = sum(len(x) + 1 for x in contrasts.targets)
            spent = (
                min(CONTRAST_SHARE * tokens, CONTRAST_EPOCHS * held) if examples.has_value.any() else tokens
            )
            count = len(contrasts.targets)
            rows = np.resize(rng.permutation(count), math.ceil(count * spent / held))
            sources, targets = ([side[x] for x in rows] for side in contrasts[:2])
            batches += batched(sources, targets, contrasts.controls[rows, :, 0], size)
            tokens -= int(spent)
        if tokens:
            rows = examples.sample(tokens, rng)
            values = examples.masked(rows, rng, has_neutral=bool(settings.finetune_layers))
            batches += examples.batches(rows, values, size)
        return batches

    def _spread_levels(self, dials: Dials) -> None:
        """Moves the levels of each attribute apart, since a short training leaves them too close."""
        first = 0
        for attribute, size in zip(dials.attributes, vector_counts(dials, FORM), strict=True):
            counts = enumerate(attribute.level_counts.items(), start=first)
            vectors = [index for index, (level, count) in counts if count and level != "unknown"]
            for module in self.model.modules():
                if isinstance(module, LowRank) and vectors:
                    module.spread(vectors, SPREAD)
            first += size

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
