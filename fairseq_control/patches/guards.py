"""Patches that give fairseq's commands clear error messages, and make them save checkpoints atomically.

fairseq has no hook for either. Importing this module applies them.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
import fairseq.trainer
import torch

from data_prep.common.errors import InputError
from fairseq_control.patches.hub import has_dials
from fairseq_control.patches.safe_loading import read_checkpoint

REQUEST_FLAGS = ("attr_weights", "attr_file")


def _check_and_load(trainer: Any, filename: str, *args: Any, **kwargs: Any) -> Any:
    """Check a checkpoint before the trainer loads it, since the trainer hides the cause of any error."""
    if hasattr(trainer.task, "check_start"):
        trainer.task.check_start(Path(filename))
    # Otherwise the first worker sends the checkpoint to the others, as objects that torch refuses to load.
    trainer.cfg.checkpoint.load_checkpoint_on_all_dp_ranks = True
    return _load_checkpoint(trainer, filename, *args, **kwargs)


def _check_and_load_ensemble(
    filenames: Sequence[str],
    arg_overrides: dict[str, Any] | None = None,
    task: Any = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Load models as fairseq does, but name a damaged file, and see that a request reaches the task.

    `fairseq-validate` and `from_pretrained` build the task from the checkpoint, and give their request as
    an override. The other commands have built their task already.
    """
    request = {name: (arg_overrides or {}).get(name) for name in REQUEST_FLAGS}
    is_asked = any(value is not None for value in request.values())
    if is_asked and task:
        raise InputError("give a request by --attr-weights or --attr-file, not by --model-overrides")
    overrides = (arg_overrides or {}) | request if is_asked else arg_overrides  # it replaces a saved request
    try:
        models, cfg, own_task = _load_ensemble(filenames, overrides, task, *args, **kwargs)
    except Exception:
        for name in filenames:
            read_checkpoint(Path(name), for_fairseq=True)  # names the file, if the fault is there
        raise
    if has_dials(own_task):
        own_task.request_is_for_bleu = not (task or is_asked)
    elif is_asked:
        raise InputError(
            f"{filenames[0]} has no dials: it was not trained with --task controlled_translation"
        )
    return models, cfg, own_task


@contextmanager
def _atomic_file(name: str) -> Iterator[Path]:
    """Yield a scratch path that is renamed to `name` if the block succeeds."""
    scratch = Path(f"{name}.tmp")
    try:
        yield scratch
        scratch.replace(name)
    except (OSError, RuntimeError) as error:  # torch wraps the OSError
        raise InputError(f"cannot write {name}: {error.__context__ or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def _save_atomically(state: Any, name: str, async_write: bool = False) -> None:
    with _atomic_file(name) as scratch, scratch.open("wb") as file:
        torch.save(state, file)


def _copy_atomically(source: str, name: str, overwrite: bool = False) -> bool:
    """Replaces fairseq's copy, which writes straight over checkpoint_last.pt."""
    with _atomic_file(name) as scratch:
        shutil.copyfile(source, scratch)
    return True


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """The exception hook of fairseq's commands, which catch nothing: show an input error as one line."""
    if isinstance(error, InputError) and _in_fairseq_command(trace):
        sys.exit(f"fairseq-control: error: {error}")
    if not (isinstance(error, KeyboardInterrupt) and _in_fairseq_command(trace)):
        _previous_hook(kind, error, trace)


def _in_fairseq_command(trace: TracebackType | None) -> bool:
    while trace and trace.tb_frame.f_code.co_name != "cli_main":
        trace = trace.tb_next
    return trace is not None


fairseq.checkpoint_utils.torch_persistent_save = _save_atomically
fairseq.file_io.PathManager.copy = staticmethod(_copy_atomically)
_load_ensemble = fairseq.checkpoint_utils.load_model_ensemble_and_task
fairseq.checkpoint_utils.load_model_ensemble_and_task = _check_and_load_ensemble
_load_checkpoint = fairseq.trainer.Trainer.load_checkpoint
fairseq.trainer.Trainer.load_checkpoint = _check_and_load
_previous_hook, sys.excepthook = sys.excepthook, _report
if "fairseq_cli.hydra_train" in sys.modules:
    os.environ.setdefault("HYDRA_FULL_ERROR", "1")  # or hydra prints a traceback itself, and skips the hook
