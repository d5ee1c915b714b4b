"""Inspects fairseq's checkpoints for the recipes.

resume FOLDER WORKERS MAX_TOKENS   repairs the folder, then prints finished, unfinished, or regrouped:
                                   unfinished, and with batches divided in another way than before
updates CHECKPOINT                 prints how many updates the checkpoint has had
"""

import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError


def repair(folder: Path) -> None:
    """Replace each truncated checkpoint, such as a crash can leave, with the newest intact one."""
    files = sorted(folder.glob("checkpoint*.pt"), key=lambda path: path.stat().st_mtime_ns)
    intact = [path for path in files if zipfile.is_zipfile(path)]
    for path in set(files) - set(intact):
        if not intact:
            raise InputError(f"{path} is damaged, and no other checkpoint is left; remove {folder}")
        shutil.copyfile(intact[-1], path)


def progress(folder: Path, workers: int, max_tokens: int) -> str:
    """How far training has come. A finished run must not restart: fairseq-train would add an update."""
    last, best = folder / "checkpoint_last.pt", folder / "checkpoint_best.pt"
    if not last.exists():
        return "unfinished"
    cfg, updates = _read(last)
    if updates >= cfg["optimization"]["max_update"]:
        return "finished"
    patience = cfg["checkpoint"]["patience"] * cfg["dataset"]["validate_interval_updates"]
    if patience > 0 and best.exists() and updates - _read(best)[1] >= patience:
        return "finished"
    # fairseq stores its position in the epoch as a count of one worker's batches.
    before = cfg["distributed_training"]["distributed_world_size"], cfg["dataset"]["max_tokens"]
    return "unfinished" if before == (workers, max_tokens) else "regrouped"


def _read(path: Path) -> tuple[Any, int]:
    from fairseq_control.patches.safe_loading import read_checkpoint

    state = read_checkpoint(path)
    return state["cfg"], state["optimizer_history"][-1]["num_updates"]


def main(command: str, path: str, *layout: str) -> None:
    if command == "updates":
        print(_read(Path(path))[1])
    else:
        repair(Path(path))
        print(progress(Path(path), *map(int, layout)))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except InputError as error:
        sys.exit(f"error: {error}")
