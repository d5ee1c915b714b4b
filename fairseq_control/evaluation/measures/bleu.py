"""BLEU, with a paired bootstrap for several outputs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from data_prep.languages.words import bleu_tokenizer
from fairseq_control.evaluation.bootstrap import Json, Scores
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_lang


def add_arguments(parser: ArgumentParser) -> None:
    add_outputs_and_references(parser)
    add_lang(parser)


def score(args: Namespace) -> Json:
    return compare_files(bleu_metric(args.lang, len(args.references)), args.outputs, args.references)


class Metric:
    """A metric of sacreBLEU, split into counts for each sentence and a score of their sum.

    `Scores` resamples these counts, because sacreBLEU's own bootstrap handles neither several seeds nor
    the interval of a difference.
    """

    def __init__(self, kind: type[BLEU] | type[CHRF], references: int, **options: Any) -> None:
        # The signature states the number of references, so the metric is given that many empty ones.
        self._metric = kind(references=[[""]] * references, **options)
        self.signature = str(self._metric.get_signature())

    def counts(self, outputs: Sequence[str], *references: Sequence[str]) -> np.ndarray:
        return np.array(self._metric._extract_corpus_statistics(outputs, references))

    def score(self, totals: np.ndarray) -> float:
        return self._metric._compute_score_from_stats(totals.tolist()).score


def bleu_metric(lang: str, references: int = 1) -> Metric:
    return Metric(BLEU, references, tokenize=bleu_tokenizer(lang), force=True)


def add_outputs_and_references(parser: ArgumentParser) -> None:
    parser.add_argument("outputs", type=Path, metavar="OUTPUT", nargs="+", help="the first is the baseline")
    parser.add_argument(
        "--reference",
        dest="references",
        type=Path,
        metavar="FILE",
        nargs="+",
        action="extend",
        required=True,
        help="one or more references",
    )


def compare_files(metric: Metric, paths: Sequence[Path], reference_paths: Sequence[Path]) -> Json:
    """Score each file, and compare each later one with the first."""
    files = read_parallel(*reference_paths, *paths)
    references, outputs = files[: -len(paths)], files[-len(paths) :]
    scores = [Scores([metric.counts(lines, *references)], metric.score) for lines in outputs]
    systems = []
    for path, own in zip(paths, scores, strict=True):
        summary = own.summary(interval=True)
        systems.append({"file": str(path), "score": summary["mean"], "interval": summary["interval"]})
        if own is not scores[0]:
            systems[-1]["against_baseline"] = own.against(scores[0])
    return {"signature": metric.signature, "systems": systems}
