"""Averaging checkpoints, without running code from them and without mixing different models."""

import hashlib
import logging
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from data_prep.common.errors import InputError
from fairseq_control.models.checkpoint import Provenance
from fairseq_control.models.options import stored_architecture
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.integrity import check_values
from fairseq_control.store.torch_weights import write_checkpoint

# Runs from different seeds have matrices with a cosine near 0, and their average translates nothing.
LEAST_COSINE = 0.1

State = dict[str, Any]

logger = logging.getLogger(__name__)


def average(paths: Sequence[Path], out: Path) -> None:
    """Write the new checkpoint `out`, with the mean weights and the settings of the latest checkpoint.

    Copies count once, as checkpoint_last.pt and checkpoint_best.pt usually are. No optimiser state is kept.
    """
    if out.exists():
        raise InputError(f"{out} already exists; remove it or choose another --out")
    latest = _read(paths[0])
    totals = {name: torch.zeros_like(x, dtype=torch.float64) for name, x in _weights(latest).items()}
    counted: dict[bytes, Path] = {}
    for path in paths:
        state = _read(path) if counted else latest
        weights = _weights(state)
        if (original := counted.get(digest := _digest(weights))) is not None:
            logger.info(f"{path} has the same weights as {original}, and counts once")
            continue
        for name, weight in weights.items():
            check_values(name, weight.float().numpy(), path)
        if counted and (difference := _difference(state, latest, totals)):
            raise InputError(f"{path} cannot be averaged with {paths[0]}: {difference}")
        for name, weight in weights.items():
            totals[name] += weight
        counted[digest] = path
        latest = max(latest, state, key=_updates)
    for name, weight in _weights(latest).items():
        weight.copy_(totals[name] / len(counted))  # in place, so that tied weights are stored once
    if latest["cfg"]["model"] is latest.get("args"):  # fairseq upgrades an old checkpoint by itself
        del latest["cfg"]
    write_checkpoint(latest, out)
    logger.info(f"wrote {out}, the average of {', '.join(map(str, counted.values()))}")


def _read(path: Path) -> State:
    state = read_checkpoint(path)
    state.pop("last_optimizer_state", None)
    (state.get("extra_state") or {}).pop("ema", None)
    return state


def _weights(state: State) -> dict[str, Tensor]:
    """The tensors to average. fairseq never initialises its `_float_tensor` buffers."""
    tensors = state["model"].items()
    return {name: x.detach() for name, x in tensors if x.is_floating_point() and "._float_tensor" not in name}


def _updates(state: State) -> int:
    return (state.get("optimizer_history") or [{}])[-1].get("num_updates", 0)


def _digest(weights: dict[str, Tensor]) -> bytes:
    digest = hashlib.sha256()
    for weight in weights.values():
        digest.update(weight.float().numpy().tobytes())
    return digest.digest()


def _difference(state: State, other: State, totals: dict[str, Tensor]) -> str | None:
    """Why `state` is not of the same run as `other`, or as the checkpoints that add up to `totals`."""
    weights, own, theirs = _weights(state), _settings(state), _settings(other)
    for name in own.keys() & theirs.keys():
        if own[name] != theirs[name]:
            return f"they differ in {name}"
    shapes = [{(name, x.shape) for name, x in tensors.items()} for tensors in (weights, totals)]
    if unshared := shapes[0] ^ shapes[1]:
        return f"they differ in the weight {min(unshared)[0]}"
    first, second = (Provenance.from_state(x.get("task_state") or {}) for x in (state, other))
    if first and second and not first.vocabulary.matches(second.vocabulary):
        return "they have other subwords"
    cosines = [
        torch.cosine_similarity(x.double().flatten(), totals[name].flatten(), dim=0)
        for name, x in weights.items()
        if x.dim() > 1
    ]
    if torch.stack(cosines).median() < LEAST_COSINE:
        return "their weights are unrelated, as those of different training runs are"
    return None


def _settings(state: State) -> dict[str, Any]:
    """The model's shape and dials, which its weights do not always show."""
    args = state["cfg"]["model"]
    args = args if isinstance(args, Namespace) else Namespace(**args)
    return stored_architecture(args) | {"dials": getattr(args, "dials", None)}
