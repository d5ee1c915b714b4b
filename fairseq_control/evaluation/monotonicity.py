"""How far translations depart from the word order of their sources."""

import math
from collections.abc import Sequence

import numpy as np

from data_prep.annotate.annotator import Annotator
from data_prep.common.text import Pair
from data_prep.languages.words import split_words
from fairseq_control.evaluation.bootstrap import Json, number, ratio, summarise

CUTS = [step / 40 for step in range(21)]


def measure(annotator: Annotator, pairs: Sequence[Pair]) -> np.ndarray:
    """δ and the number of target words, for each pair. δ is NaN without links."""
    words = [len(line.split()) for line in split_words(annotator.target_lang, [pair[1] for pair in pairs])]
    return np.column_stack([annotator.values("monotonicity", pairs), words])


def mean_delta(measured: np.ndarray) -> float:
    linked = measured[~np.isnan(measured[:, 0]), 0]
    return linked.mean() if linked.size else math.nan


def displacement(measured: np.ndarray, cut: float) -> float:
    """The paper's Δ: the sum of words times δ, over the sentences with δ ≥ cut."""
    # The slack keeps a δ that lies on the cut, however it was rounded.
    return measured[measured[:, 0] >= cut - 1e-6].prod(1).sum()


def relative(outputs: Sequence[np.ndarray], references: np.ndarray) -> Json:
    """Δrel of each model's outputs, by cut."""
    return {
        f"{cut:g}": summarise([ratio([displacement(x, cut), displacement(references, cut)]) for x in outputs])
        for cut in CUTS
    }


def mass(references: np.ndarray) -> Json:
    """Δ(cut)/Δ(0), by cut: how much of the references' reordering Δrel still rests on."""
    whole = displacement(references, 0)
    return {f"{cut:g}": number(ratio([displacement(references, cut), whole])) for cut in CUTS}
