"""How often translations fit their budgets, at what quality, and at what cost in time. Beam 4."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import srt
from sacrebleu import corpus_bleu, corpus_chrf

from benchmarks.film import film_of
from data_prep.common.text import corpus_file, read_pairs
from fairseq_control import Translator
from fairseq_control.subtitles.translation import translate_subtitles

T = TypeVar("T")
CUES = 500
REQUESTS = ["", "politeness=polite", "politeness=informal", "length=0.9", "length=1.2"]


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def report(name: str, outputs: Sequence[str], references: Sequence[str], fit: float, cost: float = 1) -> None:
    bleu, chrf = (score(outputs, [references]).score for score in (corpus_bleu, corpus_chrf))
    print(f"{name:<34}{len(outputs):>6}{100 * fit / len(outputs):>7.1f}{bleu:>7.1f}{chrf:>7.1f}{cost:>7.2f}x")


def lines(translator: Translator, sources: Sequence[str], references: Sequence[str]) -> None:
    def run(**options: Any) -> tuple[list, float]:
        return timed(lambda: [best for (best,) in translator.nbest(sources, 1, beam=4, **options)])

    def show(name: str, found: list, rows: Sequence[int], cost: float) -> None:
        fit = sum(not found[row].problem for row in rows)
        report(name, [found[row].text for row in rows], [references[row] for row in rows], fit, cost)

    (free, base), everything = run(), range(len(sources))
    show("free", free, everything, 1)
    found, seconds = run(isometric=True)
    show("isometric", found, everything, seconds / base)
    found, seconds = run(max_chars=42)
    show("42 characters", found, everything, seconds / base)
    near = [row for row in everything if 43 <= len(free[row].text) <= 50]
    show("  where the free one has 43 to 50", found, near, seconds / base)
    report(
        "  the same, cut at 42",
        [free[row].text[:42] for row in near],
        [references[x] for x in near],
        len(near),
    )
    report("  the same, free", [free[row].text for row in near], [references[row] for row in near], 0)
    _, seconds = timed(lambda: translator.variants(sources, REQUESTS, beam=4))
    print(f"five requests in one call: {seconds / base:.2f}x the time of one")


def subtitles(translator: Translator, sources: Sequence[str], references: Sequence[str]) -> None:
    rows = [len(sources) * n // CUES for n in range(CUES)]
    film, times = film_of(sources[row] for row in rows), []
    for fit in (False, True):
        result, seconds = timed(lambda: translate_subtitles(translator, film, fit=fit, beam=4))  # noqa: B023
        times.append(seconds)
        outputs = [cue.content.replace("\n", " ") for cue in srt.parse(result.text)]
        name = "subtitles" if fit else "subtitles, not fitted"
        report(
            name, outputs, [references[row] for row in rows], CUES - len(result.problems), seconds / times[0]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", metavar="PREFIX", help="parallel text")
    args = parser.parse_args()
    translator = Translator.load(args.model)
    files = (corpus_file(args.text, lang) for lang in (translator.source_lang, translator.target_lang))
    sources, references = zip(*read_pairs(*files), strict=True)
    print(f"{'':<34}{'lines':>6}{'% fit':>7}{'BLEU':>7}{'chrF':>7}{'time':>8}")
    lines(translator, sources, references)
    subtitles(translator, sources, references)


if __name__ == "__main__":
    main()
