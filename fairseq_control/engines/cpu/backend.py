"""The search's backend on the CPU engine."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from data_prep.common.subwords import EOS, PAD
from fairseq_control.controls.encoding import slots_of
from fairseq_control.engines.cpu.output import Output
from fairseq_control.engines.cpu.steering import Adaptation, Steering
from fairseq_control.engines.cpu.transformer import Context, Transformer, consecutive
from fairseq_control.search.backend import SMALL_MODEL_MARGINS, Backend, Batch
from fairseq_control.search.steps import Decoder, Step, TopK

ENCODER_TOKENS = 256  # at a time, so that their activations stay in the CPU's cache
STORE_GROWTH = 1.5
# A batch's hypotheses times the keys of one token in all layers. This keeps the memory of its stores level.
BATCH_KEYS = 600_000
SMALLEST_BATCH, LARGEST_BATCH = 128, 512  # hypotheses; with fewer, the CPU waits for the weights


class Tokens(NamedTuple):
    """The model's own token numbers."""

    source: np.ndarray  # for each of our subwords
    target: np.ndarray
    before_source: Sequence[int] = ()
    after_source: Sequence[int] = (EOS,)
    before_target: Sequence[int] = (EOS,)  # from the start symbol on


class CpuBackend(Backend):
    def __init__(
        self,
        model: Transformer,
        tokens: Tokens,
        steering: Steering,
        workers: int,
        tidy: Callable[[str], str] = str,
        margins: tuple[float, float] = SMALL_MODEL_MARGINS,
    ) -> None:
        self.model, self.tokens, self.steering = model, tokens, steering
        self.workers, self._tidy, self.margins = workers, tidy, margins
        self.output, self.slots = Output(model.arrays), slots_of(steering.dials)
        self.source_words = model.arrays["encoder.words"]
        self.target_words = model.arrays.get("decoder.words", self.source_words)
        target_size = min(len(self.target_words), self.output.outputs)
        if tokens.source.max() >= len(self.source_words) or tokens.target.max() >= target_size:
            raise ValueError("the subwords have more symbols than the model")
        # Special tokens are no words. As padding, a search leaves them out.
        self.our_words = np.full(self.output.outputs, PAD)
        self.our_words[tokens.target[EOS:]] = np.arange(EOS, len(tokens.target))

        encoder, decoder = model.description.encoder, model.description.decoder
        keys = decoder.layers * decoder.heads * decoder.head_size
        self.batch_size = min(max(BATCH_KEYS // keys, SMALLEST_BATCH), LARGEST_BATCH)
        frame = len(tokens.before_source) + len(tokens.after_source)
        self.max_source = encoder.positions - self.slots.source - frame
        self.max_target = decoder.positions - self.slots.target - len(tokens.before_target)

    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        return CpuBatch(self, sources)

    def tidy(self, text: str) -> str:
        return self._tidy(text)


class CpuBatch(Batch):
    def __init__(self, backend: CpuBackend, sources: Sequence[Sequence[int]]) -> None:
        tokens = backend.tokens
        self.backend = backend
        self.sources = [
            [*tokens.before_source, *tokens.source[list(x)].tolist(), *tokens.after_source] for x in sources
        ]
        self._memory: Context | None = None
        self._controls = np.empty(0)

    def decoder(self, controls: np.ndarray) -> Decoder:
        backend, steering = self.backend, self.backend.steering
        adaptation = Adaptation(backend.model.linears, steering, controls)
        is_other = not np.array_equal(controls, self._controls, equal_nan=True)
        if self._memory is None or (is_other and (steering.changes_encoder or backend.slots.memory)):
            self._memory = None  # so that two are never held
            self._memory, self._controls = self._encode(controls, adaptation), controls.copy()
        prefix = [np.tile(backend.target_words[x], (len(controls), 1)) for x in backend.tokens.before_target]
        if backend.slots.target:
            prefix += list(steering.slots(controls).swapaxes(0, 1))
        return CpuDecoder(backend, self._memory, adaptation, prefix)

    def _encode(self, controls: np.ndarray, adaptation: Adaptation) -> Context:
        """The keys and values of cross-attention, with one list for each sentence."""
        backend, model, slots = self.backend, self.backend.model, self.backend.slots
        extra = backend.steering.slots(controls) if slots.source or slots.memory else np.empty(0)
        lengths = np.array(list(map(len, self.sources)), np.int32) + slots.source
        sizes = lengths + slots.memory
        stores, lists = model.new_stores("decoder", sizes.sum()), consecutive(sizes)
        cuts = np.flatnonzero(np.diff(lists[:, 0] // ENCODER_TOKENS)) + 1
        for start, end in pairwise([0, *cuts, len(lengths)]):
            words = backend.source_words[np.concatenate(self.sources[start:end])].astype(np.float32)
            if slots.source:
                words = _after(extra[start:end], words, lengths[start:end] - slots.source)
            adapter = partial(adaptation, np.repeat(np.arange(start, end), lengths[start:end]))
            states = model.encode(words, lengths[start:end], adapter)
            if slots.memory:
                states = _after(
                    model.description.embedding_scale * extra[start:end], states, lengths[start:end]
                )
            model.remember_source(states, stores, lists[start, 0])
        return Context(stores, lists, np.arange(len(sizes), dtype=np.int32), sizes)


class CpuDecoder(Decoder):
    """Each word's keys and values are written once. A hypothesis is a list of the rows that hold its own."""

    def __init__(
        self, backend: CpuBackend, memory: Context, adaptation: Adaptation, prefix: list[np.ndarray]
    ) -> None:
        """`prefix` has the embeddings that each sentence begins with, step by step."""
        self.backend, self.memory, self.adaptation, self.prefix = backend, memory, adaptation, prefix
        self.tags = np.empty((len(memory.lists), 0), np.int64)
        self.stores, self.used = backend.model.new_stores("decoder", len(memory.stores[0])), 0
        self.lists = np.empty((len(memory.lists), 0), np.int32)

    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        backend, ids = self.backend, self.backend.tokens.target
        sentences = np.repeat(step.sentences, step.sizes).astype(np.int32)
        self.lists = self.lists[step.parents]
        for words in self.prefix or [backend.target_words[ids[step.words]]]:
            states = self._decode(words, sentences)
        self.prefix = []
        found = backend.output.top_k(states, count, np.column_stack([asked[:, 0], ids[asked[:, 1]]]))
        return found._replace(words=backend.our_words[found.words])

    def _decode(self, words: np.ndarray, sentences: np.ndarray) -> np.ndarray:
        if self.used + len(words) > len(self.stores[0]):
            self._make_room(len(words))
        rows = np.arange(len(words), dtype=np.int32)
        self.lists = np.column_stack([self.lists, rows + np.int32(self.used)])
        past = Context(self.stores, self.lists, rows, np.full_like(rows, self.lists.shape[1]), self.used)
        self.used += len(words)
        source = self.memory._replace(owners=sentences, lengths=self.memory.lengths[sentences])
        return self.backend.model.decode(words, past, source, partial(self.adaptation, sentences))

    def _make_room(self, needed: int) -> None:
        """Drops the rows of hypotheses that have ended, and grows the stores if that leaves too little."""
        live, places = np.unique(self.lists, return_inverse=True)
        self.lists, self.used = places.reshape(self.lists.shape).astype(np.int32), len(live)
        rows = int(STORE_GROWTH * (len(live) + needed))
        for layer, old in enumerate(self.stores):
            self.stores[layer] = old if rows <= len(old) else np.empty((rows, *old.shape[1:]), old.dtype)
            self.stores[layer][: len(live)] = old[live]


def _after(slots: np.ndarray, rows: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The rows of sentences with these lengths, each sentence after its slots."""
    return np.insert(
        rows, np.repeat(np.cumsum(lengths) - lengths, slots.shape[1]), np.concatenate(list(slots)), axis=0
    )
