"""Translate a split with fairseq-generate on several devices, and merge the shards in order.

Other flags, such as --path, --attr-weights, --attr-file and --beam, go to fairseq-generate.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import fairseq_control
from data_prep.common.errors import InputError
from data_prep.common.hardware import cores
from data_prep.common.manifest import Manifest
from data_prep.common.text import read_lines

BATCH_SIZE = 64
PLUGIN = ["--user-dir", str(Path(fairseq_control.__file__).parent), "--task", "controlled_translation"]


def generate(data: Path, split: str, workers: int, flags: list[str], out: Path) -> None:
    manifest = Manifest.load(data)
    manifest.verify(data, split)
    count = manifest.splits[split].sentences
    # fairseq-generate fails on a shard without a batch.
    workers = min(workers, count)
    command = [
        *(sys.executable, "-m", "fairseq_cli.generate", str(data), *PLUGIN, "--gen-subset", split),
        *("--batch-size", str(min(BATCH_SIZE, count // workers)), "--num-workers", "0", "--no-progress-bar"),
        *flags,
    ]
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.partial-", dir=out.parent) as scratch:
        folders = [Path(scratch, str(rank)) for rank in range(workers)]
        run_shards(command, folders)
        found = best_translations(folder / f"generate-{split}.txt" for folder in folders)
        if len(found) != count:
            raise InputError(f"fairseq-generate translated {len(found)} of {count} sentences")
        merged = Path(scratch, "merged")
        merged.write_text("".join(f"{found[line]}\n" for line in range(count)), "utf-8")
        merged.replace(out)


def run_shards(command: list[str], folders: list[Path]) -> None:
    shards = []
    try:
        for rank, folder in enumerate(folders):
            # fairseq-generate ignores --num-shards.
            place = ["--distributed-world-size", str(len(folders)), "--distributed-rank", str(rank)]
            environment = os.environ | share_of(rank, len(folders))
            shards.append(subprocess.Popen([*command, *place, "--results-path", folder], env=environment))
        if any(shard.wait() for shard in shards):
            raise InputError("fairseq-generate failed")
    finally:
        for shard in shards:
            shard.terminate()
            shard.wait()


def share_of(rank: int, workers: int) -> dict[str, str]:
    """The environment variables that give a shard one GPU and an equal share of the cores."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = [str(index) for index in range(workers)] if visible is None else visible.split(",")
    threads = max(1, int(os.environ.get("OMP_NUM_THREADS") or cores()) // workers)
    return {"CUDA_VISIBLE_DEVICES": gpus[rank % len(gpus)], "OMP_NUM_THREADS": str(threads)}


def best_translations(logs: Iterable[Path]) -> dict[int, str]:
    found: dict[int, str] = {}
    for log in logs:
        for line in read_lines(log):
            if line.startswith("D-"):
                label, _score, text = line.split("\t", 2)
                found.setdefault(int(label[2:]), text)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path, metavar="DATA", help="the data folder; give it before the flags")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="one line for each sentence")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="shards, each on one device")
    parser.add_argument("--gen-subset", default="test", metavar="SPLIT")
    args, flags = parser.parse_known_args()
    if args.workers < 1:
        parser.error("--workers must be at least 1")
    # Turn SIGTERM into an exception, so that the shards are stopped too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        generate(args.data, args.gen_subset, args.workers, flags, args.out)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
