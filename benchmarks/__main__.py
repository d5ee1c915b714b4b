"""Whole-process time and peak memory of every feature, through every interface, beside its peer.

Each job gets short and long sentences, and of each a small input and one ten times as large. No line is there
twice. The peers need `pip install ctranslate2`, and fast_align on PATH.
"""

import argparse
import re
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from pathlib import Path

from benchmarks import training
from benchmarks.jobs import Job, jobs
from benchmarks.peers import convert_fairseq, convert_hugging_face
from benchmarks.process import CONTROL, measure
from data_prep.common.text import Pair, corpus_file, read_pairs, write_lines

LONG_SHARE = 0.2  # of the lines: long sentences have about five times the subwords


@cache
def distinct_pairs(prefix: Path, lang: str) -> list[Pair]:
    return list(dict(read_pairs(corpus_file(prefix, "en"), corpus_file(prefix, lang))).items())


def write_input(corpus: Path, lang: str, count: int, work: Path) -> Path:
    """An even sample. Where the corpus is too small, it is used again with a number before each line."""
    pairs, prefix = distinct_pairs(corpus, lang), work / f"{corpus.parent.name}-{count}"
    rows = [len(pairs) * n // count for n in range(count)] if count <= len(pairs) else range(count)
    for side, ending in enumerate(("en", lang)):
        numbered = (
            f"{row // len(pairs)}: " * (row >= len(pairs)) + pairs[row % len(pairs)][side] for row in rows
        )
        write_lines(Path(f"{prefix}.{ending}"), numbered)
    return prefix


def time_job(job: Job, data: Path, work: Path) -> None:
    corpora = [
        (data / f"tatoeba-en-{job.lang}/train", job.lines),
        (data / "ntrex/test", int(LONG_SHARE * job.lines)),
    ]
    cells = []
    for (corpus, lines), times in product(corpora, (1, 10)):
        if lines:
            seconds, peak = measure(
                job.command(write_input(corpus, job.lang, lines * times, work)), work / "output"
            )
            shutil.rmtree(work / "out", ignore_errors=True)
            cells.append(f"{seconds:.1f}, {peak:.0f}")
    print(f"{job.name:<30}{job.lines:>6}", *(f"{cell:>13}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with tatoeba-en-de, -fr and -ja, and ntrex")
    parser.add_argument("run", type=Path, help="the folder that tatoeba.sh left, for German")
    parser.add_argument("--retrofitted", type=Path, metavar="RUN", help="that of retrofit.sh")
    parser.add_argument("--styles", type=Path, metavar="RUN", help="that of style_inference.sh")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the jobs' names, or training")
    args = parser.parse_args()
    run = args.run.resolve()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        print(f"--help: {min(measure([*CONTROL, '--help'], work / 'output') for _ in range(3))[0]:.2f} s")
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts at its parent's
            pool.submit(convert_fairseq, run / "model", work / "model.ct2").result()
            if args.retrofitted:
                pool.submit(convert_hugging_face, "google-t5/t5-small", work / "t5.ct2").result()
        print(f"{'seconds, MB':<30}{'lines':>6}", *(f"{x:>13}" for x in ("short", "10×", "long", "10×")))
        for job in jobs(run, args.retrofitted and args.retrofitted.resolve(), work):
            if re.search(args.only, job.name):
                time_job(job, args.data.resolve(), work)
    for folder in filter(None, [run, args.styles]) if re.search(args.only, "training") else ():
        training.report(folder / "data", updates=5, only=[])


if __name__ == "__main__":
    main()
