"""`online_style_inference`: the model labels the style of each translation, and then trains on the label."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from fairseq.criterions import register_criterion
from fairseq.logging import metrics
from torch import Tensor

from data_prep.common.errors import InputError
from data_prep.common.manifest import REWRITES
from data_prep.prepare.styles import FIRST, NO_STYLE, SECOND
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropyConfig
from fairseq_control.training.criterions.synthetic import SyntheticSupervision, total
from fairseq_control.training.styles.collapse import MIN_SHARE, CollapseGuard
from fairseq_control.training.styles.markers import find_markers
from fairseq_control.training.styles.probing import style_evidence

LABEL = "label_"  # the prefix of the log's key for each label's share


@dataclass
class StyleInferenceConfig(ControlledCrossEntropyConfig):
    sign_guards: bool = field(default=False, metadata={"help": "the stricter rule of the authors' code"})
    style_markers: bool = field(
        default=False, metadata={"help": "label by the subwords in which the rewrites differ, not by all"}
    )
    min_style_share: float = field(
        default=MIN_SHARE, metadata={"help": "stop if a style gets less of the labels; 0 never stops"}
    )


@register_criterion("online_style_inference", dataclass=StyleInferenceConfig)
class OnlineStyleInference(SyntheticSupervision):
    def __init__(
        self,
        task: Any,
        sentence_avg: bool,
        label_smoothing: float,
        sign_guards: bool,
        style_markers: bool,
        min_style_share: float,
    ) -> None:
        super().__init__(task, sentence_avg, label_smoothing)
        if sign_guards and style_markers:
            raise InputError("give --sign-guards or --style-markers, not both")
        if not 0 <= min_style_share < 0.5:
            raise InputError("--min-style-share must be at least 0 and below 0.5")
        self.sign_guards, self.style_markers = sign_guards, style_markers
        self.guard = CollapseGuard(min_style_share)

    @cached_property
    def markers(self) -> np.ndarray | None:
        """The markers in the training rewrites, if they are asked for."""
        if not self.style_markers:
            return None
        self.task.load_dataset(REWRITES)
        rewrites = self.task.dataset(REWRITES)
        styles = rewrites.values(np.arange(len(rewrites)))[:, self.column]
        first, second = (
            (rewrites[row]["target"].tolist() for row in np.flatnonzero(styles == x)) for x in (FIRST, SECOND)
        )
        return find_markers(first, second, len(self.task.target_dictionary))

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        if not model.training:
            return super().forward(model, sample, reduce)
        rows, sources, targets = self.unlabelled_pairs(sample)
        controls = sample["net_input"]["controls"].clone()
        styles, magnitude, tokens = np.empty(0), 0.0, 0
        if len(rows):
            evidence = style_evidence(self.unwrapped(model), sources, targets, self.markers)
            styles = evidence.styles_by_markers() if self.style_markers else evidence.styles(self.sign_guards)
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
        self.guard.add(_labels(logging_outputs))
        if self.guard.has_collapsed:
            found = ", ".join(f"{name} {share:.2%}" for name, share in self.guard.shares.items())
            other_rule = ", drop --sign-guards" if self.sign_guards else ", try --style-markers"
            raise InputError(
                f"the inferred styles have collapsed: {found}. Train the multi-task model for longer, "
                f"raise --transfer-share{other_rule * (not self.style_markers)} or lower --lr. "
                "If a style is that rare in the translations, lower --min-style-share"
            )


def _labels(logging_outputs: list[dict[str, Any]]) -> Counter[str]:
    keys = dict.fromkeys(key for log in logging_outputs for key in log if key.startswith(LABEL))
    return Counter({key.removeprefix(LABEL): round(total(logging_outputs, key)) for key in keys})
