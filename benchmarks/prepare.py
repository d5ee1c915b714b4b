"""Time and memory of `prepare` on made-up corpora of two sizes, carried on to full size. Linux only.

Copies of a real corpus would bring no new words, and the aligner's table grows with those. Here words follow
Zipf's law, and are drawn one by one, so that more pairs of them meet than in real text.
"""

import math
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.process import CONTROL, measure, write_lines

# Pairs, and mean words on a side.
CORPORA = {"WMT17": (5_900_000, 24), "OpenSubtitles": (16_000_000, 8)}
SHARES = (1 / 200, 1 / 20)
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


def run(work: Path, name: str) -> tuple[float, float]:
    command = [*CONTROL, "prepare", "-s", "en", "-t", "de", "--aligner", "builtin", "--vocab-size", 32000]
    command += ["--train", work / "train", "--valid", work / "valid", "--out", work / name]
    with ThreadPoolExecutor(1) as pool:
        job, peak = pool.submit(measure, command, work / "output"), 0.0
        while wait([job], timeout=0.25).not_done:
            peak = max(peak, memory_below(os.getpid()))
    return job.result()[0], peak


def main() -> None:
    print(f"{'like':<15}{'pairs':>12}{'seconds':>9}{'peak MB, all processes':>24}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for name, (pairs, mean) in CORPORA.items():
            write_corpus(work / "valid", 100, mean)
            found = []
            for share in SHARES:
                write_corpus(work / "train", math.ceil(share * pairs), mean)
                found.append(run(work, f"{name} {share}"))
                print(
                    f"{name:<15}{math.ceil(share * pairs):>12,}{found[-1][0]:>9.0f}{found[-1][1]:>24.0f}",
                    flush=True,
                )
            small, large = np.array(found)
            seconds, peak = small + (large - small) * (1 - SHARES[0]) / (SHARES[1] - SHARES[0])
            print(f"{name:<15}{pairs:>12,}{seconds:>9.0f}{peak:>24.0f}  if it grows in a straight line")


if __name__ == "__main__":
    main()
