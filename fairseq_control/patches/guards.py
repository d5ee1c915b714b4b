"""Makes fairseq's commands name a fault, and save checkpoints whole. Importing this module applies it.

fairseq has no hook for any of these.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
import fairseq.trainer
import torch

from data_prep.common.errors import InputError
from fairseq_control.store.checkpoint import read_checkpoint


def _check_and_load(trainer: Any, filename: str, *args: Any, **kwargs: Any) -> Any:
    """The trainer hides the cause of any error in loading."""
    if hasattr(trainer.task, "check_start"):
        trainer.task.check_start(Path(filename))
    # Else the first worker sends the checkpoint to the others, as objects that torch refuses to load.
    trainer.cfg.checkpoint.load_checkpoint_on_all_dp_ranks = True
    return _load_checkpoint(trainer, filename, *args, **kwargs)


def _check_and_load_ensemble(*args: Any, **kwargs: Any) -> Any:
    """The commands build their task first, so an override would never reach it."""
    if kwargs.get("task") and {"attr_weights", "attr_file"} & set(kwargs.get("arg_overrides") or ()):
        raise InputError("give a request by --attr-weights or --attr-file, not by --model-overrides")
    try:
        return _load_ensemble(*args, **kwargs)
    except Exception:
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


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """fairseq's commands catch nothing, so this is where our input errors lose their traceback."""
    if isinstance(error, InputError) and _in_fairseq_command(trace):
        print(f"fairseq-control: error: {error}", file=sys.stderr)
    elif not (isinstance(error, KeyboardInterrupt) and _in_fairseq_command(trace)):
        _previous_hook(kind, error, trace)


def _in_fairseq_command(trace: TracebackType | None) -> bool:
    while trace and trace.tb_frame.f_code.co_name != "cli_main":
        trace = trace.tb_next
    return trace is not None


fairseq.checkpoint_utils.torch_persistent_save = _save_whole
fairseq.file_io.PathManager.copy = staticmethod(_copy_whole)
_load_ensemble = fairseq.checkpoint_utils.load_model_ensemble
fairseq.checkpoint_utils.load_model_ensemble = _check_and_load_ensemble
_load_checkpoint = fairseq.trainer.Trainer.load_checkpoint
fairseq.trainer.Trainer.load_checkpoint = _check_and_load
_previous_hook, sys.excepthook = sys.excepthook, _report
