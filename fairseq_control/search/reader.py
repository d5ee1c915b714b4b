"""What a request needs in order to look at a translation and search again."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from data_prep.common.subwords import Vocabulary
from fairseq_control.search.beam import Hypotheses

Rows = list[int]  # some of a batch's sentences
RowSearch = Callable[[np.ndarray, Rows], Hypotheses]  # translates these, given the whole batch's controls
Search = Callable[[np.ndarray], Hypotheses]  # translates one batch under the given controls
Score = Callable[[np.ndarray, Sequence[Sequence[list[int]]]], list[list[np.ndarray]]]  # as `Batch.score`


class Part(NamedTuple):
    """Some of a batch's sentences, opened as a batch of their own."""

    search: Search
    score: Score


class Reader(NamedTuple):
    """Turns the subwords of a search into text."""

    vocabulary: Vocabulary
    target_lang: str

    def source(self, tokens: Sequence[int]) -> str:
        return self.vocabulary.source.decode(tokens)

    def best(self, hypotheses: Sequence[dict[str, Any]]) -> str:
        return self.vocabulary.target.decode(hypotheses[0]["tokens"].tolist())
