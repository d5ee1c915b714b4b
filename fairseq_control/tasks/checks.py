"""Checks that refuse a run before it starts, above all one in which a dial would do nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.manifest import REWRITES, Manifest
from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.dials import NO_DIALS, Dials
from fairseq_control.controls.request import Request, needs_references
from fairseq_control.models.checkpoint import Provenance
from fairseq_control.models.options import CONTROL
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.tasks.config import TRANSFER_SHARE, ControlledTranslationConfig
from fairseq_control.training.datasets.controlled import ControlledDataset

UNSUPPORTED = {
    "left_pad_target": "target tags follow the start symbol",
    "num_batch_buckets": "it pads sentences, which is for TPUs",
    "truncate_source": "the attributes describe whole sentences; use prepare --max-length",
}


def checked_transfer_share(cfg: ControlledTranslationConfig, manifest: Manifest, dials: Dials) -> float:
    """The share of rewrites among the training pairs."""
    can_mix = REWRITES in manifest.splits and cfg.train_subset == "train"
    if cfg.transfer_share is None:
        return TRANSFER_SHARE if can_mix and dials.style else 0
    if not 0 <= cfg.transfer_share < 1:
        raise InputError(
            f"--transfer-share must be at least 0 and below 1; for rewrites alone: --train-subset {REWRITES}"
        )
    if cfg.transfer_share and not can_mix:
        raise InputError("--transfer-share needs data prepared with --style-train, and --train-subset train")
    return cfg.transfer_share


def annotation_columns(dials: Dials, attributes: Sequence[Attribute]) -> list[int | None]:
    """For each of the model's attributes, its column in the data's annotations, or None."""
    columns = {attribute.name: column for column, attribute in enumerate(attributes)}
    for own in dials.attributes:
        if own.name in columns and own.levels != (levels := attributes[columns[own.name]].levels):
            raise InputError(
                f"the model knows {own.name} as {', '.join(own.levels) or 'numbers'}, "
                f"but the data has {', '.join(levels) or 'numbers'}"
            )
    return [columns.get(name) for name in dials.names]


def check_taught(dataset: ControlledDataset, dials: Dials, infers_styles: bool) -> None:
    """Refuse a dial for which no training pair has a value."""
    for attribute, column in zip(dials.attributes, dataset.columns, strict=True):
        if np.isnan(dataset.annotations[:, column]).all() and not (attribute.is_style and infers_styles):
            raise InputError(
                f"no training pair has a value for {attribute.name}, so that dial would do nothing: "
                f"leave it out with --attrs{', or raise --transfer-share' * attribute.is_style}"
            )


def check_oracle(
    requests: Sequence[Request], attributes: Sequence[Attribute], annotations: np.ndarray, split: str
) -> None:
    """Refuse `oracle` for an attribute for which no pair of the split has a label."""
    wanted = {name for request in requests for name in needs_references(request)}
    for column, attribute in enumerate(attributes):
        if (
            (attribute.is_style or attribute.is_own)
            and attribute.name in wanted
            and np.isnan(annotations[:, column]).all()
        ):
            raise InputError(f"{attribute.name}=oracle would do nothing: no pair of {split} has a label")


def check_flags(cfg: ControlledTranslationConfig) -> None:
    if cfg.attr_weights is not None and cfg.attr_file is not None:
        raise InputError("give --attr-weights or --attr-file, not both")
    if cfg.tpu:
        raise InputError("fairseq's --bf16 means --tpu, which is not supported; use --precision bfloat16")
    if not (0 <= cfg.attr_mask_rate < 1 and 0 <= cfg.neutral_share < 1):
        raise InputError("--attr-mask-rate and --neutral-share must be at least 0 and below 1")
    for name, reason in UNSUPPORTED.items():
        if getattr(cfg, name):
            raise InputError(f"--{name.replace('_', '-')} is not supported: {reason}")


def check_dial_flags(cfg: ControlledTranslationConfig, dials: Dials) -> None:
    finish, strength = cfg.neutral_finish, cfg.training_strength
    if finish and not (0 < finish < 1 and cfg.max_update):
        raise InputError("--neutral-finish must be at least 0 and below 1, and needs --max-update")
    if finish and (dials.style or not (dials.attributes and dials.has_neutral)):
        raise InputError("--neutral-finish needs dials that have a neutral mode, and no style")
    if not 0 < strength <= 1:
        raise InputError("--training-strength must be above 0 and at most 1")
    if strength != 1 and (dials.uses_tags or not any(map(dials.is_discrete, dials.attributes))):
        raise InputError("--training-strength needs an attribute with a vector for each of its levels")


def check_start(
    path: Path, args: Any, dials: Dials, vocabulary: Vocabulary, infers_styles: bool
) -> Dials | None:
    """Check that training can continue from the checkpoint `path`. Returns its dials, if it has any."""
    if not path.is_file() and not path.name.startswith("checkpoint_last"):  # fairseq would start afresh
        raise InputError(f"{path} does not exist, so training cannot go on from it")
    state = read_checkpoint(path, for_fairseq=True) if path.is_file() else None
    stored = getattr(state["cfg"]["model"], "dials", None) if state else None
    known = Dials.from_json(stored) if stored else NO_DIALS
    if infers_styles and not known.style:
        raise InputError(
            f"{path if state else 'a new model'} never learned the styles, so it cannot infer them: "
            "train with --criterion controlled_cross_entropy first, then give that checkpoint to "
            "--finetune-from-model"
        )
    if state is None:
        return None
    provenance = Provenance.from_state(state.get("task_state") or {})
    if provenance and not provenance.vocabulary.matches(vocabulary):
        raise InputError(f"{path} was trained with other subwords than those of this data")
    if _described(known) != _described(dials):
        raise InputError(f"{path} has {_described(known)}, but these flags and data give {_described(dials)}")
    if not known.attributes:
        return None
    for name in CONTROL:
        if (was := getattr(state["cfg"]["model"], name, None)) != (now := getattr(args, name, None)):
            raise InputError(
                f"{path} was trained with --{name.replace('_', '-')} {was}, and these flags give {now}"
            )
    return known


def _described(dials: Dials) -> str:
    names = [a.name + (f" ({', '.join(a.levels)})" if dials.is_discrete(a) else "") for a in dials.attributes]
    return f"{dials.method} for {', '.join(names)}" if names else "no dials"
