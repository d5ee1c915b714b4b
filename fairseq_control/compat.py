"""What it takes to run archived fairseq on today's torch. Importing this module applies it."""

import argparse
import collections
import logging
import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

import numpy as np
import torch

from data_prep.errors import InputError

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

# On import fairseq sets up the root logger, unless that has a handler. It belongs to the user's program.
logging.root.addHandler(_guard := logging.NullHandler())
import fairseq.trainer  # noqa: E402

logging.root.removeHandler(_guard)


def _keep_last_batch(indices: Any, *args: Any, **kwargs: Any) -> list[np.ndarray]:
    """PyPI's fairseq silently drops a last batch whose size is no multiple of 8, in generation too."""
    indices = indices if isinstance(indices, np.ndarray) else np.fromiter(indices, np.int64)
    batches = list(_batch_by_size(indices, *args, **kwargs)) if len(indices) else []
    rest = indices[sum(map(len, batches)) :]
    return [*batches, rest] if len(rest) else batches


def _check_and_load(trainer: Any, filename: str, *args: Any, **kwargs: Any) -> Any:
    """The trainer has no hook for this, and hides the cause of any error in loading."""
    if hasattr(trainer.task, "check_start"):
        trainer.task.check_start(Path(filename))
    # Else the first worker sends the checkpoint to the others, as objects that torch refuses to load.
    trainer.cfg.checkpoint.load_checkpoint_on_all_dp_ranks = True
    return _load_checkpoint(trainer, filename, *args, **kwargs)


def _join_torchrun(cfg: Any) -> None:
    """PyPI's fairseq divides by the number of GPUs here, and so cannot start workers on CPUs."""
    cfg.distributed_init_method, cfg.distributed_no_spawn = "env://", True
    cfg.distributed_world_size, cfg.distributed_rank = int(os.environ["WORLD_SIZE"]), int(os.environ["RANK"])
    cfg.device_id = int(os.environ.get("LOCAL_RANK", cfg.device_id)) if torch.cuda.device_count() else 0


def _refuse_requests(*args: Any, **kwargs: Any) -> Any:
    """The commands build their task first, so an override would never reach it."""
    if kwargs.get("task") and {"attr_weights", "attr_file"} & set(kwargs.get("arg_overrides") or ()):
        raise InputError("give a request by --attr-weights or --attr-file, not by --model-overrides")
    try:
        return _load_ensemble(*args, **kwargs)
    except Exception:
        from fairseq_control.checkpoint import read_checkpoint

        for name in args[0] if args else kwargs["filenames"]:
            read_checkpoint(Path(name), for_fairseq=True)  # names the file, if the fault is there
        raise


@contextmanager
def _whole(name: str) -> Iterator[Path]:
    scratch = Path(f"{name}.tmp")
    try:
        yield scratch
        scratch.replace(name)
    except (OSError, RuntimeError) as error:  # torch wraps the OSError
        raise InputError(f"cannot write {name}: {error.__context__ or error}") from None
    finally:
        scratch.unlink(missing_ok=True)


def _save_whole(state: Any, name: str, async_write: bool = False) -> None:
    with _whole(name) as scratch, scratch.open("wb") as file:
        torch.save(state, file)


def _copy_whole(source: str, name: str, overwrite: bool = False) -> bool:
    """fairseq copies straight over checkpoint_last.pt."""
    with _whole(name) as scratch:
        shutil.copyfile(source, scratch)
    return True


fairseq.checkpoint_utils.torch_persistent_save = _save_whole
fairseq.file_io.PathManager.copy = staticmethod(_copy_whole)
_load_ensemble = fairseq.checkpoint_utils.load_model_ensemble
fairseq.checkpoint_utils.load_model_ensemble = _refuse_requests
_batch_by_size = fairseq.data.data_utils.batch_by_size
_load_checkpoint = fairseq.trainer.Trainer.load_checkpoint
fairseq.data.data_utils.batch_by_size = _keep_last_batch
fairseq.trainer.Trainer.load_checkpoint = _check_and_load
fairseq.distributed.utils._infer_torch_distributed_launch_init = _join_torchrun


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """fairseq's commands catch nothing, so this is where our input errors lose their traceback."""
    if isinstance(error, InputError) and _in_fairseq_command(trace):
        print(f"fairseq-control: error: {error}", file=sys.stderr)
    else:
        _previous_hook(kind, error, trace)


def _in_fairseq_command(trace: TracebackType | None) -> bool:
    while trace and trace.tb_frame.f_code.co_name != "cli_main":
        trace = trace.tb_next
    return trace is not None


_previous_hook, sys.excepthook = sys.excepthook, _report
