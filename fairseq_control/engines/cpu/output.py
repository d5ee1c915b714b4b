"""The output layer: from the decoder's states to the best next words."""

from collections.abc import Mapping

import numpy as np

from fairseq_control.engines.cpu.kernels.layout import LOGIT_BLOCK
from fairseq_control.engines.cpu.linear import Linear
from fairseq_control.search.steps import TopK

LOGITS = 1 << 18  # at a time, so that they are still in the CPU's cache when they are read
# How far below the best a logit is too small to count. In int8 this changes far less than rounding does.
NEGLIGIBLE = {True: 13.0, False: 30.0}


class Output(Linear):
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(arrays, "output.")
        self.centre = arrays.get("output.centre", 0)

    def top_k(self, states: np.ndarray, count: int, asked: np.ndarray) -> TopK:
        """`asked` has rows of a state's index and a word."""
        rows, count, inputs = len(states), min(count, self.outputs), self.prepare(states - self.centre)
        best, words = np.full((rows, count), -np.inf, np.float32), np.zeros((rows, count), np.int32)
        totals, answers = np.zeros(rows, np.float32), np.empty(len(asked), np.float32)
        results = best, words, totals, asked.astype(np.int32), answers
        size = LOGIT_BLOCK * max(1, LOGITS // (rows * LOGIT_BLOCK))
        for first in range(0, self.outputs, size):
            columns = min(size, self.outputs - first)
            logits = self.multiply(inputs, first, columns)
            self.run("collect", logits, first, columns, NEGLIGIBLE[self.is_quantised], *results)
        log_totals = best[:, 0] + np.log(totals)
        return TopK(best - log_totals[:, None], words, answers - log_totals[asked[:, 0]])
