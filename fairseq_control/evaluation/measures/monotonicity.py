"""How far the outputs depart from the source's word order, compared with the references."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import numpy as np

from data_prep.annotate.annotator import Annotator
from data_prep.common.text import Pair
from data_prep.languages.words import split_words
from fairseq_control.evaluation.bootstrap import Json, number, ratio, summarise
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_data, add_output, add_reference, add_source

CUTS = [step / 40 for step in range(21)]


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_source(parser)
    add_reference(parser)
    add_data(parser)


def score(args: Namespace) -> Json:
    sources, *targets = read_parallel(args.source, args.output, args.reference)
    annotator = Annotator.of(args.data)
    outputs, references = (reordering(annotator, list(zip(sources, x, strict=True))) for x in targets)
    return {
        "delta": number(mean_delta(outputs)),
        "reference_delta": number(mean_delta(references)),
        "relative": {cut: value["mean"] for cut, value in relative([outputs], references).items()},
        "reference_mass": mass(references),
    }


def reordering(annotator: Annotator, pairs: Sequence[Pair]) -> np.ndarray:
    """For each pair, δ and the number of target words. δ is NaN if no words are aligned."""
    words = [len(line.split()) for line in split_words(annotator.target_lang, [pair[1] for pair in pairs])]
    return np.column_stack([annotator.values("monotonicity", pairs), words])


def mean_delta(measured: np.ndarray) -> float:
    linked = measured[~np.isnan(measured[:, 0]), 0]
    return linked.mean() if linked.size else math.nan


def displacement(measured: np.ndarray, cut: float) -> float:
    """The paper's Δ: the sum of words times δ, over the sentences with δ ≥ cut."""
    # The tolerance keeps a δ that equals the cut, however it was rounded.
    return measured[measured[:, 0] >= cut - 1e-6].prod(1).sum()


def relative(outputs: Sequence[np.ndarray], references: np.ndarray) -> Json:
    """Δrel of each model's outputs, by cut."""
    return {
        f"{cut:g}": summarise([ratio([displacement(x, cut), displacement(references, cut)]) for x in outputs])
        for cut in CUTS
    }


def mass(references: np.ndarray) -> Json:
    """Δ(cut)/Δ(0), by cut: the share of the references' reordering that Δrel is based on."""
    whole = displacement(references, 0)
    return {f"{cut:g}": number(ratio([displacement(references, cut), whole])) for cut in CUTS}
