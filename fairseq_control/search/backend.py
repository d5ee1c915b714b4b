"""What the search needs of whatever computes a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import compress

import numpy as np

from data_prep.common.subwords import EOS, PAD
from fairseq_control.search.beam import Hypotheses, beam_search, first_step
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.search.steps import Decoder, Step

# The first and the largest margin of the default search. A large model needs fewer hypotheses.
SMALL_MODEL_MARGINS, PRETRAINED_MARGINS = (1.0, 2.0), (0.6, 1.2)

Prefix = tuple[int, ...]  # a sentence's index, then the first words of a target


class Batch(ABC):
    """Sentences that can be translated under any number of controls."""

    @abstractmethod
    def decoder(self, controls: np.ndarray) -> Decoder:
        """A new decoder, with a row of `controls` for each sentence."""

    def search(self, controls: np.ndarray, options: SearchOptions, stops: Stops) -> Hypotheses:
        """Each sentence's finished hypotheses."""
        return beam_search(self.decoder(controls), options, stops)

    def score(self, controls: np.ndarray, targets: Sequence[Sequence[list[int]]]) -> list[list[np.ndarray]]:
        """The log-probability of each token of each sentence's targets. Shared prefixes cost once."""
        decoder = self.decoder(controls)
        step = first_step(decoder)
        found: dict[Prefix, float] = {}
        nodes: dict[Prefix, int] = {(sentence,): sentence for sentence in range(len(targets))}
        paths = [(sentence, *target) for sentence, own in enumerate(targets) for target in own]
        for length in range(2, max(map(len, paths), default=0) + 1):
            children = sorted({path[:length] for path in paths if len(path) >= length})
            asked = np.array([(nodes[child[:-1]], child[-1]) for child in children])
            found.update(zip(children, decoder.advance(step, 1, asked).asked.tolist(), strict=True))
            going_on = asked[:, 1] != EOS
            nodes = {child: index for index, child in enumerate(compress(children, going_on))}
            parents, words = asked[going_on].T
            step = Step(words, parents, *np.unique([node[0] for node in nodes], return_counts=True))
        return [
            [np.array([found[(sentence, *target[: n + 1])] for n in range(len(target))]) for target in own]
            for sentence, own in enumerate(targets)
        ]


class Backend(ABC):
    """A loaded model. Several threads may use one at once."""

    max_source: int  # subwords before EOS
    max_target: int
    batch_size: int  # hypotheses
    workers: int  # batches at a time
    margins = SMALL_MODEL_MARGINS
    memory_errors: tuple[type[Exception], ...] = ()  # after which a smaller batch may succeed

    @abstractmethod
    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        """A batch of these sources, which have no EOS."""

    def tidy(self, text: str) -> str:
        """Finishes text that was joined from subwords, as the model's own tokenizer would."""
        return text

    def in_parallel(self) -> AbstractContextManager[None]:
        """A context that is entered while several workers run."""
        return nullcontext()


def padded(sources: Sequence[Sequence[int]]) -> np.ndarray:
    """The sources as a matrix, each followed by EOS and padding."""
    tokens = np.full((len(sources), max(map(len, sources)) + 1), PAD)
    for row, source in zip(tokens, sources, strict=True):
        row[: len(source) + 1] = [*source, EOS]
    return tokens
