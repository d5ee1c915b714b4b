"""The search's backend on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from data_prep.common.subwords import PAD
from fairseq_control.engines.cpu.transformer import encoder_session, step_session
from fairseq_control.engines.cpu.weights import Weights
from fairseq_control.search.beam import Backend, Batch, Decoder, Step, TopK, padded

# Finished sentences leave the cross-attention cache, which is a copy, once the others are this share of it.
REBUILD_SHARE = 0.75
ENCODER_TOKENS = 400


class OnnxBackend(Backend):
    batch_size = 256

    def __init__(self, weights: Weights, is_quantised: bool, workers: int) -> None:
        self.weights, self.workers = weights, workers
        self.heads = weights.architecture["decoder_attention_heads"]
        self.max_source = len(weights.source_positions) - weights.slots.source - 1
        self.max_target = len(weights.target_positions) - weights.slots.target - 1
        with ThreadPoolExecutor(workers) as pool:
            self.step, self.encoder = pool.map(
                lambda build: build(weights, is_quantised), (step_session, encoder_session)
            )
        weights.drop_layers()

    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        return OnnxBatch(self, padded(sources))


class OnnxBatch(Batch):
    def __init__(self, backend: OnnxBackend, tokens: np.ndarray) -> None:
        self.backend, self.weights, self.tokens = backend, backend.weights, tokens
        self._memory: list[np.ndarray] = []  # each layer's keys, then its values

    def decoder(self, controls: np.ndarray) -> Decoder:
        weights, slots, heads = self.weights, self.weights.slots, (len(self.tokens), self.backend.heads)
        is_word = np.pad(self.tokens != PAD, [(0, 0), (slots.source + slots.memory, 0)], constant_values=True)
        if not self._memory or slots.source:
            x = weights.source_words[self.tokens]
            if slots.source:
                x = np.concatenate([weights.slot_embeddings(controls), x], axis=1)
            x = weights.scale * x + weights.source_positions[: x.shape[1]]
            self._memory = self._encoded(x, is_word[:, slots.memory :].astype(np.int32))

        memory = list(self._memory)
        for layer, offset in weights.value_offsets(controls).items():
            memory[2 * layer + 1] = memory[2 * layer + 1] + offset.reshape(*heads, 1, -1)
        if slots.memory:
            memory = self._with_tags(memory, weights.scale * weights.slot_embeddings(controls))
        mask = np.where(is_word, 0, -np.inf).astype("f")[:, None, None]
        return OnnxDecoder(self.backend, memory, mask, controls)

    def _encoded(self, x: np.ndarray, is_word: np.ndarray) -> list[np.ndarray]:
        """A few sentences at a time: they stay in the CPU's cache, and need less padding."""
        (count, length, dim), heads = x.shape, self.backend.heads
        shapes = [(count, heads, dim // heads, length), (count, heads, length, dim // heads)]
        memory = [np.zeros(shape, np.float32) for shape in shapes * len(self.weights.layers("decoder"))]
        lengths, start = is_word.sum(1), 0
        while start < count:
            rows = slice(start, start + max(1, ENCODER_TOKENS // lengths[start:].max()))
            words = slice(lengths[rows].max())
            inputs = {"x": x[rows, words].reshape(-1, dim), "is_word": is_word[rows, words]}
            parts = self.backend.encoder.run(None, inputs)
            for whole, part in zip(memory, parts, strict=True):
                whole[rows, :, : part.shape[2], : part.shape[3]] = part
            start = rows.stop
        return memory

    def _with_tags(self, memory: list[np.ndarray], tags: np.ndarray) -> list[np.ndarray]:
        joined = []
        for index, words in enumerate(memory):
            layer, kind = index // 2, "kv"[index % 2]
            x = self.weights.projected(tags, layer, kind)
            x += self.weights.arrays[f"decoder.layers.{layer}.encoder_attn.{kind}_proj.bias"]
            x, axis = x.reshape(*tags.shape[:2], self.backend.heads, -1), 3 if kind == "k" else 2
            joined.append(np.concatenate([np.moveaxis(x, 1, axis), words], axis))
        return joined


class OnnxDecoder(Decoder):
    """Each word's keys and values are written once. A hypothesis lists the rows that hold its own."""

    def __init__(
        self, backend: OnnxBackend, memory: list[np.ndarray], mask: np.ndarray, controls: np.ndarray
    ) -> None:
        self.backend, self.memory, self.mask = backend, memory, mask
        self.request = backend.weights.asked(controls) if backend.weights.has_updates else None
        self.tags = tags = backend.weights.target_tags(controls)
        self.held = np.arange(len(tags))
        heads = backend.heads
        rows = 2 * heads * mask.size  # enough, as a rule
        self.past = np.empty((len(memory), rows, backend.weights.dim // heads), np.float32)
        self.used, self.ancestors = 0, np.empty((len(tags), heads, 0), np.int64)

    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        weights, heads = self.backend.weights, self.backend.heads
        if len(step.sentences) <= REBUILD_SHARE * len(self.held):
            kept, self.held = np.searchsorted(self.held, step.sentences), step.sentences
            self.memory, self.mask = [x[kept] for x in self.memory], self.mask[kept]
        cells, rows, columns = step.grid(self.held)
        ancestors, each_head = self.ancestors[step.parents], np.arange(heads)
        inputs = {
            "x": weights.scale * weights.target_words[step.words]
            + weights.target_positions[ancestors.shape[2]],
            "ancestors": ancestors,
            "spread": cells[:, None] * heads + each_head[:, None],
            "collect": (rows[:, None] * heads + each_head) * cells.shape[1] + columns[:, None],
            "asked": asked,
            "mask": self.mask,
            "count": np.array([min(count, len(weights.output))]),
            **{f"past{index}": x for index, x in enumerate(self.past)},
            **{f"memory{index}": x for index, x in enumerate(self.memory)},
        }
        if self.request is not None:
            inputs["request"] = self.request[self.held[rows]]
        log_probs, words, answers, *new = self.backend.step.run(None, inputs)
        self.ancestors = np.concatenate([ancestors, self._remember(new).reshape(-1, heads, 1)], axis=2)
        return TopK(log_probs, words, answers)

    def _remember(self, new: list[np.ndarray]) -> np.ndarray:
        start, width = self.used, self.past.shape[2]
        self.used += new[0].size // width
        if self.used > self.past.shape[1]:
            old, self.past = self.past, np.empty((len(new), 2 * self.used, width), np.float32)
            self.past[:, :start] = old[:, :start]
        for past, x in zip(self.past, new, strict=True):
            past[start : self.used] = x.reshape(-1, width)
        return np.arange(start, self.used)
