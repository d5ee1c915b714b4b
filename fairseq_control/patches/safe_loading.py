"""Reading a fairseq checkpoint of any release without running code from it."""

import pickle
from pathlib import Path
from typing import Any

import torch

from data_prep.common.errors import InputError
from fairseq_control.patches import compat  # noqa: F401


def read_checkpoint(path: Path, for_fairseq: bool = False) -> dict[str, Any]:
    """Load a checkpoint without running code. `for_fairseq` also requires what fairseq's own loader needs."""
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError, ValueError) as error:
        raise InputError(f"{path} is cut short, is no checkpoint, or holds objects unsafe to load") from error
    parts = {"model", "optimizer_history"} if for_fairseq else {"model"}
    has_parts = isinstance(state, dict) and parts <= state.keys()
    if not (has_parts and ("model" in state["cfg"] if state.get("cfg") else state.get("args"))):
        raise InputError(f"{path} is not a fairseq checkpoint")
    # Before 0.10.2, fairseq kept all its arguments in one place.
    return state if state.get("cfg") else state | {"cfg": dict.fromkeys(("model", "task"), state["args"])}
