"""`controlled_cross_entropy`: fairseq's label-smoothed loss, on packed batches and in chunks."""

from dataclasses import dataclass, field
from typing import Any

from fairseq.criterions import register_criterion
from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion
from fairseq.dataclass import FairseqDataclass
from omegaconf import II
from torch import Tensor

from data_prep.common.errors import InputError
from fairseq_control.training.loss import linear_cross_entropy


@dataclass
class ControlledCrossEntropyConfig(FairseqDataclass):
    label_smoothing: float = field(default=0.0, metadata={"help": "epsilon for label smoothing"})
    sentence_avg: bool = II("optimization.sentence_avg")


@register_criterion("controlled_cross_entropy", dataclass=ControlledCrossEntropyConfig)
class ControlledCrossEntropy(LabelSmoothedCrossEntropyCriterion):
    def __init__(self, task: Any, sentence_avg: bool, label_smoothing: float) -> None:
        if not 0 <= label_smoothing < 1:
            raise InputError("--label-smoothing must be at least 0 and below 1")
        super().__init__(task, sentence_avg, label_smoothing)

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        if "packed" not in sample["net_input"]:
            return super().forward(model, sample, reduce)
        features, weight = model(**sample["net_input"])
        loss, nll = linear_cross_entropy(features, weight, sample["target"], self.eps)
        counts = {name: sample[name] for name in ("ntokens", "nsentences")}
        sample_size = counts["nsentences" if self.sentence_avg else "ntokens"]
        return (
            loss,
            sample_size,
            {"loss": loss.detach(), "nll_loss": nll, "sample_size": sample_size, **counts},
        )
