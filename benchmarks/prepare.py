"""`prepare` and the start of training, on made-up corpora of two sizes, carried on to full size. Linux only.

Copies of a real corpus would bring no new words, and the aligner's table grows with those. Here words follow
Zipf's law, and are drawn one by one, so that more pairs of them meet than in real text.
"""

import os
import re
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.process import CONTROL, PLUGIN, measure
from data_prep.common.text import write_lines

# Pairs, and mean words on a side.
CORPORA = {"WMT17": (5_900_000, 24), "OpenSubtitles": (16_000_000, 8)}
SHARES = (1 / 200, 1 / 20)
TRAINING = """--arch additive_transformer_small --criterion controlled_cross_entropy --optimizer adam
    --max-tokens 1024 --max-update 1 --num-workers 0 --disable-validation --no-save"""
WORDS = 2_000_000
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstw" for vowel in "aeiou"]


def memory_below(pid: int | str) -> float:
    """Megabytes in all of a process's descendants. A page that they share counts once."""
    total = 0.0
    with suppress(OSError, IndexError):  # a process may end meanwhile
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                kilobytes = re.findall(
                    r"^Pss: +(\d+)", Path(f"/proc/{child}/smaps_rollup").read_text(), re.M
                )[0]
                total += int(kilobytes) * 1024 / 1e6 + memory_below(child)
    return total


def spelled(rank: int) -> str:
    rest, last = divmod(rank, len(SYLLABLES))
    return (spelled(rest - 1) if rest else "") + SYLLABLES[last]


def write_corpus(prefix: Path, pairs: int, mean: int) -> None:
    """Half of the target's words are those of the source."""
    rng = np.random.default_rng(1)
    ends = np.cumsum(np.clip(rng.gamma(3, mean / 3, pairs).round(), 1, 100).astype(int))
    law = np.cumsum((np.arange(WORDS) + 2.7) ** -1.15)
    source, other = np.searchsorted(law, rng.random((2, ends[-1])) * law[-1])
    for lang, ranks in (("en", source), ("de", np.where(rng.random(len(source)) < 0.5, source, other))):
        used, places = np.unique(ranks, return_inverse=True)
        words = np.array(list(map(spelled, used.tolist())), object)[places]
        write_lines(Path(f"{prefix}.{lang}"), map(" ".join, np.split(words, ends[:-1])))


def watched(command: list, work: Path) -> list[float]:
    with ThreadPoolExecutor(1) as pool:
        job, peak = pool.submit(measure, command, work / "output"), 0.0
        while wait([job], timeout=0.25).not_done:
            peak = max(peak, memory_below(os.getpid()))
    return [job.result()[0], peak]


def run(work: Path, data: Path) -> list[float]:
    prepare = [*CONTROL, "prepare", "-s", "en", "-t", "de", "--aligner", "builtin", "--vocab-size", 32000]
    prepare += ["--train", work / "train", "--valid", work / "valid", "--out", data]
    train = ["fairseq-train", data, *PLUGIN, *TRAINING.split(), "--save-dir", work / "checkpoints"]
    return watched(prepare, work) + watched(train, work)


def main() -> None:
    def show(name: str, pairs: int, figures: Iterable[float]) -> None:
        print(f"{name:<32}{pairs:>12,}", *(f"{x:>10.0f}" for x in figures), flush=True)

    print(f"{'like':<32}{'pairs':>12}", *(f"{x:>10}" for x in ("prepare s", "MB", "update s", "MB")))
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for name, (pairs, mean) in CORPORA.items():
            write_corpus(work / "valid", 100, mean)
            found = []
            for share in SHARES:
                write_corpus(work / "train", int(share * pairs), mean)
                found.append(run(work, work / f"{name} {share}"))
                show(name, int(share * pairs), found[-1])
            small, large = np.array(found)
            steps = (1 - SHARES[0]) / (SHARES[1] - SHARES[0])
            show(f"{name}, in a straight line", pairs, small + steps * (large - small))


if __name__ == "__main__":
    main()
