"""How often translations fit their budgets, at what BLEU, and at what cost in CPU time. Beam 4.

Whether the rephrased lines are sound takes a reader: see `benchmarks.soundness`.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from sacrebleu import corpus_bleu

from benchmarks.film import film_of
from data_prep.common.text import corpus_file, read_pairs
from fairseq_control import Budget, Segment, Translator
from fairseq_control.evaluation.corpus import even_sample
from fairseq_control.search.options import SearchOptions
from fairseq_control.subtitles.translation import translate_subtitles

T = TypeVar("T")
BEAM = 4
CUES = 500
REQUESTS = ["", "politeness=polite", "politeness=informal", "length=0.9", "length=1.2"]


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def report(name: str, lines: int, counts: Sequence[int], bleu: str, cost: float) -> None:
    shares = "".join(f"{100 * count / lines:>12.1f}" for count in counts)
    print(f"{name:<24}{lines:>6}{shares}{bleu:>7}{cost:>7.2f}x")


def lines(translator: Translator, sources: Sequence[str], references: Sequence[str]) -> None:
    def run(name: str, budgets: Sequence[Budget | None], base: float | None) -> tuple[list[str], float]:
        segments = [Segment(source, budget=budget) for source, budget in zip(sources, budgets, strict=True)]
        results, seconds = timed(lambda: translator.translate_segments(segments, SearchOptions(BEAM)))
        texts = [result.text for result in results]
        fit = sum(not (budget and budget.problem(x)) for budget, x in zip(budgets, texts, strict=True))
        counts = fit, sum(x.is_rephrased for x in results), sum(bool(x.problems) for x in results)
        report(
            name,
            len(texts),
            counts,
            f"{corpus_bleu(texts, [references]).score:.1f}",
            seconds / (base or seconds),
        )
        return texts, seconds

    free, base = run("free", [None] * len(sources), None)
    run("isometric", list(map(Budget.isometric, sources)), base)
    run("42 characters", [Budget(0, 42)] * len(sources), base)
    run("85% of the free length", [Budget(0, len(text) * 85 // 100) for text in free], base)
    if {"length", "politeness"} <= translator.attributes.keys():
        _, seconds = timed(
            lambda: translator.translate_segments(
                [Segment(x, request) for request in map(translator.parser.parse, REQUESTS) for x in sources],
                SearchOptions(BEAM),
            )
        )
        print(f"five requests in one call: {seconds / base:.2f}x the time of one")


def subtitles(translator: Translator, sources: Sequence[str]) -> None:
    film, times = film_of(even_sample(sources, CUES)), []
    for fit in (False, True):
        result, seconds = timed(lambda: translate_subtitles(translator, film, fit=fit, beam=BEAM))  # noqa: B023
        times.append(seconds)
        counts = result.fitting, result.rephrased, len(result.problems)
        report("subtitles" if fit else "subtitles, not fitted", result.cues, counts, "", seconds / times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("text", metavar="PREFIX", help="parallel text")
    parser.add_argument("--max-lines", type=int, metavar="N", help="take an even sample")
    args = parser.parse_args()
    translator = Translator.load(args.model, threads=1)
    files = (corpus_file(args.text, lang) for lang in (translator.source_lang, translator.target_lang))
    sources, references = zip(*even_sample(list(read_pairs(*files)), args.max_lines), strict=True)
    translator.translate_segments(
        [Segment(sources[0], budget=Budget(0, 1))]
    )  # what is done once is not timed
    print(f"{'':<24}{'lines':>6}{'% fit':>12}{'% rephrased':>12}{'% reported':>12}{'BLEU':>7}{'time':>8}")
    lines(translator, sources, references)
    subtitles(translator, sources)


if __name__ == "__main__":
    main()
