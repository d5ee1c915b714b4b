"""Time and memory of `prepare` on a corpus, and on ten copies of it. Linux only."""

import argparse
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from benchmarks.process import CONTROL, measure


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train and valid text")
    parser.add_argument("-s", default="en")
    parser.add_argument("-t", default="de")
    args = parser.parse_args()
    corpus = args.corpus.resolve()

    print(f"{'copies':<8}{'seconds':>9}{'peak MB, all processes':>24}")
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(1) as pool:
        for copies in (1, 10):
            command = [*CONTROL, "prepare", "-s", args.s, "-t", args.t, "--aligner", "builtin"]
            command += ["--train", *[corpus / "train"] * copies, "--valid", corpus / "valid"]
            job = pool.submit(measure, [*command, "--out", f"{name}/{copies}"], Path(name) / "output")
            peak = 0.0
            while wait([job], timeout=0.25).not_done:
                peak = max(peak, memory_below(os.getpid()))
            seconds, largest = job.result()
            print(f"{copies:<8}{seconds:>9.1f}{max(peak, largest):>24.0f}")


if __name__ == "__main__":
    main()
