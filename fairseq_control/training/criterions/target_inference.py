"""`online_target_inference`: the model rewrites each reference in a random style, and also trains on that."""

import math
from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.logging import metrics
from torch import Tensor

from data_prep.common.errors import InputError
from data_prep.common.subwords import EOS
from data_prep.prepare.styles import FIRST, SECOND
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropyConfig
from fairseq_control.training.criterions.synthetic import SyntheticSupervision, total
from fairseq_control.training.datasets.batches import batch_for
from fairseq_control.training.styles.probing import rewritten, style_controls


@dataclass
class TargetInferenceConfig(ControlledCrossEntropyConfig):
    oti_weight: float = field(
        default=0.05, metadata={"help": "alpha: the rewritten references' part of the loss"}
    )


@register_criterion("online_target_inference", dataclass=TargetInferenceConfig)
class OnlineTargetInference(SyntheticSupervision):
    def __init__(self, task: Any, sentence_avg: bool, label_smoothing: float, oti_weight: float) -> None:
        super().__init__(task, sentence_avg, label_smoothing)
        if not 0 < oti_weight < 1:
            raise InputError("--oti-weight must be above 0 and below 1")
        self.weight = oti_weight

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        if not model.training:
            return super().forward(model, sample, reduce)
        # The distributed wrapper allows one forward pass for each update, so the extra one bypasses it.
        plain = self.unwrapped(model)
        _, sources, targets = self.unlabelled_pairs(sample)
        extra, extra_log = 0.0, {"nll_loss": 0.0, "ntokens": 0}
        if sources:
            styles = torch.where(torch.rand(len(sources)) < 0.5, FIRST, SECOND).double().numpy()
            rewrites = rewritten(plain, self._as_sources(targets, plain.encoder.max_positions()), styles)
            batch = batch_for(plain, sources, [torch.tensor([*rewrite, EOS]) for rewrite in rewrites])
            batch["net_input"]["controls"] = style_controls(plain, styles)
            extra, _, extra_log = super().forward(plain, batch, reduce)  # type: ignore[assignment]
        loss, sample_size, log = super().forward(model, sample, reduce)
        log |= {"oti_nll": float(extra_log["nll_loss"]), "oti_tokens": extra_log["ntokens"]}
        return (1 - self.weight) * loss + self.weight * extra, sample_size, log

    def _as_sources(self, targets: list[Tensor], limit: int) -> list[Tensor]:
        """The references in the source side's subwords, as the input for rewriting them."""
        vocabulary = self.task.vocabulary
        sentences = [target[:-1].tolist() for target in targets]
        if not vocabulary.joint:
            sentences = vocabulary.source.encode(list(map(vocabulary.target.decode, sentences)))
        return [torch.tensor([*sentence[: limit - 1], EOS]) for sentence in sentences]

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        super().reduce_metrics(logging_outputs)
        if tokens := total(logging_outputs, "oti_tokens"):
            bits = total(logging_outputs, "oti_nll") / math.log(2)
            metrics.log_scalar("oti_nll_loss", bits / tokens, tokens, round=3)
