"""`online_style_inference`: the model labels the style of each translation, and then trains on the label."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from fairseq.criterions import register_criterion
from fairseq.logging import metrics
from torch import Tensor

from data_prep.common.errors import InputError
from data_prep.prepare.styles import NO_STYLE
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropyConfig
from fairseq_control.training.criterions.synthetic import SyntheticSupervision, total
from fairseq_control.training.styles.probing import style_evidence

LABEL = "label_"  # the prefix of the log's key for each label's share
# The labels have collapsed if, among WINDOW of them, one class reaches MAX_SHARE or a style misses MIN_SHARE.
WINDOW, MAX_SHARE, MIN_SHARE = 5000, 0.98, 0.001


@dataclass
class StyleInferenceConfig(ControlledCrossEntropyConfig):
    sign_guards: bool = field(default=False, metadata={"help": "the stricter rule of the authors' code"})


@register_criterion("online_style_inference", dataclass=StyleInferenceConfig)
class OnlineStyleInference(SyntheticSupervision):
    def __init__(self, task: Any, sentence_avg: bool, label_smoothing: float, sign_guards: bool) -> None:
        super().__init__(task, sentence_avg, label_smoothing)
        self.sign_guards = sign_guards
        self.recent: Counter[str] = Counter()

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        if not model.training:
            return super().forward(model, sample, reduce)
        rows, sources, targets = self.unlabelled_pairs(sample)
        controls = sample["net_input"]["controls"].clone()
        styles, magnitude, tokens = np.empty(0), 0.0, 0
        if len(rows):
            evidence = style_evidence(self.unwrapped(model), sources, targets)
            styles = evidence.styles(self.sign_guards)
            magnitude, tokens = float(evidence.magnitude.sum()), int(evidence.tokens.sum())
            controls[rows, self.column, 0] = controls.new_tensor(styles)
        labelled = sample | {"net_input": sample["net_input"] | {"controls": controls}}
        loss, sample_size, log = super().forward(model, labelled, reduce)
        # The same keys for every batch, as workers sum them by position.
        log |= {LABEL + name: int((styles == value).sum()) for name, value in self.style.levels.items()}
        log |= {LABEL + NO_STYLE: int(np.isnan(styles).sum()), "magnitude": magnitude, "scored": tokens}
        return loss, sample_size, log

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        super().reduce_metrics(logging_outputs)
        if tokens := total(logging_outputs, "scored"):
            metrics.log_scalar("tau", total(logging_outputs, "magnitude") / tokens, tokens, round=3)
            labels = _labels(logging_outputs)
            for name, count in labels.items():
                metrics.log_scalar(LABEL + name, count / labels.total(), labels.total(), round=3)

    def check_collapse(self, logging_outputs: list[dict[str, Any]]) -> None:
        """Stop training if the labels have collapsed. Each worker sees all logs, so all stop together."""
        self.recent.update(_labels(logging_outputs))
        if self.recent.total() < WINDOW:
            return
        shares = {name: count / self.recent.total() for name, count in self.recent.items()}
        self.recent.clear()
        if max(shares.values()) >= MAX_SHARE or min(shares[name] for name in self.style.levels) < MIN_SHARE:
            found = ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
            raise InputError(
                f"the inferred styles have collapsed: {found}. Train the multi-task model for longer, "
                f"raise --transfer-share{', drop --sign-guards' * self.sign_guards} or lower --lr"
            )


def _labels(logging_outputs: list[dict[str, Any]]) -> Counter[str]:
    keys = dict.fromkeys(key for log in logging_outputs for key in log if key.startswith(LABEL))
    return Counter({key.removeprefix(LABEL): round(total(logging_outputs, key)) for key in keys})
