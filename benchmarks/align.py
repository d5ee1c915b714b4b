"""Compare the built-in aligner with the fast_align binary: whole-process time, peak memory and link F1.

The binary runs bare, as `fast_align -d -o -v`. Writing its input is not timed, and it saves no table.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.process import measure
from data_prep.common.text import read_pairs


def write_inputs(source: Path, target: Path, folder: Path) -> int:
    """The same pairs for both, without those that the binary would misread. Returns their number."""
    count = 0
    with (
        (folder / "source").open("wb") as left,
        (folder / "target").open("wb") as right,
        (folder / "joint").open("wb") as joint,
    ):
        for pair in read_pairs(source, target):
            sides = [side.encode().split() for side in pair]
            if all(words and b"|||" not in words and b"<eps>" not in words for words in sides):
                first, second = (b" ".join(words) for words in sides)
                left.write(first + b"\n")
                right.write(second + b"\n")
                joint.write(first + b" ||| " + second + b"\n")
                count += 1
    return count


def link_f1(first: Path, second: Path) -> float:
    shared = total = 0
    for lines in read_pairs(first, second):
        left, right = (set(line.split()) for line in lines)
        shared += len(left & right)
        total += len(left) + len(right)
    return 2 * shared / total if total else 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("binary", type=Path, help="the path of fast_align")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each; the median is shown")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = write_inputs(args.source, args.target, folder)
        align = [sys.executable, "-m", "fairseq_control", "align", "--aligner", "builtin"]
        commands = {
            "fast_align": [args.binary.resolve(), "-d", "-o", "-v", "-i", folder / "joint"],
            "builtin": [*align, folder / "source", folder / "target"],
        }
        (folder / "tiny").write_text("a b\n")
        measure([*align, folder / "tiny", folder / "tiny"], folder / "warm-up")  # fills numba's cache
        # In turns, so that a change in the machine's load falls on both.
        runs = [
            {kind: measure(command, folder / kind) for kind, command in commands.items()}
            for _ in range(args.runs)
        ]
        seconds = {kind: statistics.median(run[kind][0] for run in runs) for kind in commands}
        print(f"{pairs:,} pairs, median of {args.runs}")
        print(f"{'aligner':<12}{'seconds':>9}{'speed':>8}{'peak MB':>9}{'link F1':>9}")
        for kind in commands:
            speed = seconds["fast_align"] / seconds[kind]
            peak = max(run[kind][1] for run in runs)
            f1 = link_f1(folder / kind, folder / "fast_align")
            print(f"{kind:<12}{seconds[kind]:>9.2f}{speed:>7.2f}x{peak:>9.0f}{f1:>9.5f}")


if __name__ == "__main__":
    main()
