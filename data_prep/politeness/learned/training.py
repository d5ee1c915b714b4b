"""Learning an annotator from contrastive pairs."""

import logging
from collections.abc import Iterable

import numpy as np

from data_prep.common.attribute import LEAST_EXAMPLES
from data_prep.common.errors import InputError
from data_prep.common.text import Pair
from data_prep.politeness.learned.annotator import BIAS, REGISTERS, LearnedAnnotator
from data_prep.politeness.learned.examples import Examples
from data_prep.politeness.learned.seeds import Seeds

STEPS, LEARNING_RATE = 60, 0.7
L1, L2 = 0.25, 0.1
FIRST_BIAS = -4.0  # few words show a register
LEAST_WEIGHT, MOST_WEIGHTS = 0.05, 3000  # for each register, so that the file stays small
SHOWN_SIGNS = 8

logger = logging.getLogger(__name__)


def learn(
    pairs: Iterable[Pair], seeds: Seeds | None = None, lang: str | None = None, credit: str = ""
) -> LearnedAnnotator:
    """Learn from pairs of a polite line and an informal one that say the same."""
    examples = Examples(pairs)
    _check(examples)
    logger.info(
        f"{examples.contrasting:,} pairs differ; {examples.equal:,} have equal sides, and get no label"
    )
    for register in REGISTERS:
        logger.info(f"{register}: {', '.join(examples.signs(register)[:SHOWN_SIGNS])}")
    examples.add_seeds(seeds or {})
    ambiguous = examples.ambiguous_register()
    return LearnedAnnotator(lang=lang, credit=credit, ambiguous=ambiguous, weights=_weights(examples))


def _check(examples: Examples) -> None:
    if examples.contrasting < LEAST_EXAMPLES:
        raise InputError(
            f"learning needs {LEAST_EXAMPLES} pairs whose words differ, and there are {examples.contrasting}"
        )
    if examples.unrelated > examples.contrasting / 2:
        raise InputError(
            f"{examples.unrelated:,} pairs differ in far more than their register; "
            "the files must say the same, line by line"
        )
    for register in REGISTERS:
        if not examples.signs(register):
            raise InputError(f"no {register} line has a word that its counterpart lacks")


def _weights(examples: Examples) -> dict[str, dict[str, float]]:
    index = {BIAS: 0}
    columns = np.fromiter(
        (index.setdefault(x, len(index)) for own in examples.counts for x in (BIAS, *own)), int
    )
    rows = np.repeat(np.arange(len(examples.counts)), [1 + len(own) for own in examples.counts])
    totals, *shown = np.array(list(examples.counts.values())).T
    features, found = list(index), {}
    for register, positives in zip(REGISTERS, shown, strict=True):
        weights = _logistic_regression(rows, columns, totals, positives).round(2)
        heaviest = np.argsort(-abs(weights), kind="stable")[:MOST_WEIGHTS]
        kept = [0, *(x for x in heaviest if abs(weights[x]) >= LEAST_WEIGHT)]
        found[register] = dict(sorted((features[x], float(weights[x])) for x in kept))
    return found


def _logistic_regression(
    rows: np.ndarray, columns: np.ndarray, totals: np.ndarray, positives: np.ndarray
) -> np.ndarray:
    """The weights for a matrix with a 1 at each row and column, by AdaGrad with L1 and L2 penalties."""
    weights, squares = np.zeros(columns.max() + 1), np.full(columns.max() + 1, 0.01)
    for _ in range(STEPS):
        scores = FIRST_BIAS + np.bincount(rows, weights[columns])
        errors = totals / (1 + np.exp(-scores)) - positives
        gradient = np.bincount(columns, errors[rows]) + L2 * weights
        squares += gradient**2
        rates = LEARNING_RATE / np.sqrt(squares)
        weights -= rates * gradient
        weights = np.sign(weights) * np.maximum(0, abs(weights) - rates * L1)
    weights[0] += FIRST_BIAS
    return weights
