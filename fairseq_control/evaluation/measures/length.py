"""The length of the outputs against that of their references, in subwords."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence, Sized

import numpy as np

from data_prep.common.subwords import Vocabulary
from fairseq_control.evaluation.bootstrap import Json, Scores, percent, ratio
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_data, add_output, add_reference


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_reference(parser)
    add_data(parser)


def score(args: Namespace) -> Json:
    subwords = Vocabulary.load(args.data).target
    tables = [counts(*map(subwords.encode, read_parallel(args.output, args.reference)))]
    slope = Scores(tables, shift).summary(interval=True)
    return {
        "shift": slope["mean"],
        "interval": slope["interval"],
        "ratio": Scores(tables, total_ratio).summary()["mean"],
        "runaways": Scores(tables, runaways).summary()["mean"],
    }


def counts(outputs: Sequence[Sized], references: Sequence[Sized]) -> np.ndarray:
    """For each sentence, the terms whose sums `shift`, `total_ratio` and `runaways` need."""
    y, x = (np.array([len(subwords) for subwords in side]) for side in (outputs, references))
    return np.column_stack([y, x, x * y, x * x, y > 3 * x + 10, np.ones_like(x)])


def shift(totals: np.ndarray) -> float:
    """The realized shift: the slope of output length regressed on reference length, with an intercept."""
    y, x, xy, xx, _, size = totals
    spread = size * xx - x * x
    return (size * xy - x * y) / spread if spread else math.nan


def total_ratio(totals: np.ndarray) -> float:
    """Total output length over total reference length. Unlike the slope, noise does not lower it."""
    return ratio(totals[:2])


def runaways(totals: np.ndarray) -> float:
    """The percentage of outputs far longer than any request. A few of them can dominate the slope."""
    return percent(totals[-2:])
