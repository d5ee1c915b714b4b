"""Patches that make fairseq run on today's torch. Importing this module applies them."""

import argparse
import collections
import logging
import os
import warnings
from typing import Any

import numpy as np
import torch

# torch refuses unknown classes in a checkpoint. These are the ones that fairseq stores; none runs code.
torch.serialization.add_safe_globals(
    [
        argparse.Namespace,
        collections.defaultdict,
        np.dtype,
        np.ndarray,
        np.zeros(0).__reduce__()[0],  # type: ignore[list-item]
        np.float64(0).__reduce__()[0],  # type: ignore[list-item]
        *(type(np.dtype(name)) for name in ("int32", "int64", "float32", "float64")),
    ]
)

# Notices about fairseq's own code, on which a user cannot act.
for _message in (
    r"hydra\.experimental",
    r"In 'config': Usage of deprecated keyword",
    r"\s*The version_base parameter",
    r"\s*The strict flag in the compose API",
    r"(?s)\s*'config' is validated against ConfigStore",
    r"`torch\.cuda\.amp\.autocast",
    r"'pin_memory' argument is set as true",
    r"Support for mismatched key_padding_mask",
    r"`torch\.jit\.\w+` is deprecated",
):
    warnings.filterwarnings("ignore", message=_message)

# Keep fairseq from configuring the root logger on import, which it does unless that has a handler.
logging.root.addHandler(_guard := logging.NullHandler())
import fairseq.trainer  # noqa: E402

logging.root.removeHandler(_guard)

# Older checkpoints, such as fairseq's WMT downloads, hold its meters under the module that they had then.
torch.serialization.add_safe_globals(
    [
        (getattr(fairseq.logging.meters, name), f"fairseq.meters.{name}")
        for name in ("AverageMeter", "StopwatchMeter", "TimeMeter")
    ]
)


def _keep_last_batch(indices: Any, *args: Any, **kwargs: Any) -> list[np.ndarray]:
    """Batch as fairseq does. Its PyPI build silently drops a last batch whose size is no multiple of 8."""
    indices = indices if isinstance(indices, np.ndarray) else np.fromiter(indices, np.int64)
    batches = list(_batch_by_size(indices, *args, **kwargs)) if len(indices) else []
    rest = indices[sum(map(len, batches)) :]
    return [*batches, rest] if len(rest) else batches


def _join_torchrun(cfg: Any) -> None:
    """Read torchrun's variables. PyPI's fairseq divides by the number of GPUs here, and so fails on CPUs."""
    cfg.distributed_init_method, cfg.distributed_no_spawn = "env://", True
    cfg.distributed_world_size, cfg.distributed_rank = int(os.environ["WORLD_SIZE"]), int(os.environ["RANK"])
    cfg.device_id = int(os.environ.get("LOCAL_RANK", cfg.device_id)) if torch.cuda.device_count() else 0


_batch_by_size = fairseq.data.data_utils.batch_by_size
fairseq.data.data_utils.batch_by_size = _keep_last_batch
fairseq.distributed.utils._infer_torch_distributed_launch_init = _join_torchrun
