"""BLEU and chrF, by sacreBLEU."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from data_prep.languages.words import bleu_tokenizer

METRICS = ("bleu", "chrf")


class Metric:
    """sacreBLEU's own bootstrap knows no seeds and no interval of a difference, so this takes its counts."""

    def __init__(self, name: str, lang: str, references: int = 1) -> None:
        blanks = [[""]] * references  # for the signature, which states their number
        self._metric = (
            BLEU(tokenize=bleu_tokenizer(lang), force=True, references=blanks)
            if name == "bleu"
            else CHRF(references=blanks)
        )
        self.signature = str(self._metric.get_signature())

    def counts(self, outputs: Sequence[str], *references: Sequence[str]) -> np.ndarray:
        return np.array(self._metric._extract_corpus_statistics(outputs, references))

    def score(self, totals: np.ndarray) -> float:
        return self._metric._compute_score_from_stats(totals.tolist()).score
