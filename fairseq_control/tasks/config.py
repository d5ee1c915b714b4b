"""The flags of `controlled_translation`."""

from dataclasses import dataclass, field
from typing import Any, Optional

from fairseq.dataclass import ChoiceEnum
from fairseq.tasks.translation import TranslationConfig
from omegaconf import II

Precision: Any = ChoiceEnum(["auto", "float32", "bfloat16"])
TRANSFER_SHARE = 0.2


def _flag(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass
class ControlledTranslationConfig(TranslationConfig):
    attr_weights: Optional[str] = _flag(None, "NAME=VALUE[:FACTOR],… or oracle or neutral, for all sentences")
    attr_file: Optional[str] = _flag(None, "a file with one such request for each input line")
    allow_out_of_range: bool = _flag(False, "accept values far outside the training range")
    attr_mask_rate: float = _flag(0.2, "how often training hides an attribute of a sentence")
    neutral_share: float = _flag(0.0, "how often it hides all attributes of a sentence at once")
    neutral_finish: float = _flag(0.0, "the last share of --max-update in which most sentences are neutral")
    training_strength: float = _flag(
        1.0, "the strength of levels in training; below 1, a plain request goes beyond what was trained"
    )
    transfer_share: Optional[float] = _flag(
        None, f"share of rewrites in the training pairs (default: {TRANSFER_SHARE} if the model has a style)"
    )
    no_transfer_copies: bool = _flag(
        False, "never ask for the style that a text has already, as in the paper"
    )
    precision: Precision = field(
        default="auto",
        metadata={"help": "of matrix multiplications in training; auto picks bfloat16 where it is fast"},
    )
    seed: int = II("common.seed")
    max_update: int = II("optimization.max_update")
    tpu: bool = II("common.tpu")
