"""What the recipes need to know about fairseq's checkpoints.

resume FOLDER WORKERS MAX_TOKENS   mends the folder, then prints finished, regrouped or unfinished
updates CHECKPOINT                 prints how many updates it has had
"""

import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError


def mend(folder: Path) -> None:
    """fairseq writes one checkpoint safely, then copies it to other names. A kill can cut a copy short."""
    files = sorted(folder.glob("checkpoint*.pt"), key=lambda path: path.stat().st_mtime_ns)
    whole = [path for path in files if zipfile.is_zipfile(path)]
    for path in set(files) - set(whole):
        if not whole:
            raise InputError(f"{path} is damaged, and no other checkpoint is left; remove {folder}")
        shutil.copyfile(whole[-1], path)


def progress(folder: Path, workers: int, max_tokens: int) -> str:
    """Whether to call fairseq-train at all: it makes an update before it looks at any limit."""
    last, best = folder / "checkpoint_last.pt", folder / "checkpoint_best.pt"
    if not last.exists():
        return "unfinished"
    cfg, updates = _read(last)
    if updates >= cfg["optimization"]["max_update"]:
        return "finished"
    patience = cfg["checkpoint"]["patience"] * cfg["dataset"]["validate_interval_updates"]
    if patience > 0 and best.exists() and updates - _read(best)[1] >= patience:
        return "finished"
    # The place in the epoch is a count of one worker's batches.
    before = cfg["distributed_training"]["distributed_world_size"], cfg["dataset"]["max_tokens"]
    return "unfinished" if before == (workers, max_tokens) else "regrouped"


def _read(path: Path) -> tuple[Any, int]:
    from fairseq_control.store.checkpoint import read_checkpoint

    state = read_checkpoint(path)
    return state["cfg"], state["optimizer_history"][-1]["num_updates"]


def main(command: str, path: str, *layout: str) -> None:
    if command == "updates":
        print(_read(Path(path))[1])
    else:
        mend(Path(path))
        print(progress(Path(path), *map(int, layout)))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"error: {error}")
