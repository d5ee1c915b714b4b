"""The Transformer, on a flat batch with a row for each token. There is no padding."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fairseq_control.engines.cpu.description import Description
from fairseq_control.engines.cpu.kernels.calling import load_kernels
from fairseq_control.engines.cpu.kernels.layout import ACTIVATIONS
from fairseq_control.engines.cpu.linear import Linear

Layer = Callable[[np.ndarray], np.ndarray]
# Computes the linear layer with this name in its place, and adds what the requests change.
Adapter = Callable[[str, np.ndarray], np.ndarray]


class Context(NamedTuple):
    """What each row of a batch attends to: the rows `lists[owner, :length]` of each layer's store."""

    stores: Sequence[np.ndarray]  # [rows, keys and values, heads, head size]
    lists: np.ndarray
    owners: np.ndarray
    lengths: np.ndarray
    first_row: int = 0  # where self-attention stores the batch's own keys and values


class Transformer:
    def __init__(
        self,
        description: Description,
        arrays: Mapping[str, np.ndarray],
        linears: Mapping[str, Layer],
        store_type: type,
    ) -> None:
        """Keys and values are kept in `store_type`: float32, or uint16 for bfloat16."""
        self.description, self.arrays, self.linears, self.store_type = (
            description,
            arrays,
            linears,
            store_type,
        )
        self.run = load_kernels()

    @classmethod
    def of(cls, description: Description, arrays: Mapping[str, np.ndarray]) -> "Transformer":
        """From the arrays of a `Conversion`."""
        names = [name.removesuffix(".matrix") for name in arrays if name.endswith(".matrix")]
        store_type = np.uint16 if arrays["output.matrix"].dtype == np.int8 else np.float32
        return cls(description, arrays, {name: Linear(arrays, f"{name}.") for name in names}, store_type)

    def new_stores(self, side: str, rows: int) -> list[np.ndarray]:
        """A store for each layer. The encoder's layers share one, because each reads its own at once."""
        stack = self.description.stack(side)
        new = partial(np.empty, (rows, 2, stack.heads, stack.head_size), self.store_type)
        return [new()] * stack.layers if side == "encoder" else [new() for _ in range(stack.layers)]

    def encode(self, words: np.ndarray, lengths: np.ndarray, adapter: Adapter | None = None) -> np.ndarray:
        """The encoder's states, from the embeddings of sentences with these lengths, end to end."""
        (owners, positions), lists = _places(lengths), consecutive(lengths)
        context = Context(
            self.new_stores("encoder", len(words)), lists, owners, lengths[owners].astype(np.int32)
        )
        return self._stack("encoder", words, positions, {"self": context}, adapter)

    def remember_source(self, states: np.ndarray, stores: Sequence[np.ndarray], first_row: int) -> None:
        """Stores each decoder layer's cross-attention keys and values for these states of the encoder."""
        for layer, store in enumerate(stores):
            self._remember(self.linears[f"decoder.{layer}.cross.memory"](states), store, first_row)

    def decode(
        self, words: np.ndarray, past: Context, source: Context, adapter: Adapter | None = None
    ) -> np.ndarray:
        """The decoder's states for these embeddings. Each is the last of the rows that it attends to."""
        return self._stack("decoder", words, past.lengths - 1, {"self": past, "cross": source}, adapter)

    def forward(
        self, source: np.ndarray, target: np.ndarray, source_lengths: np.ndarray, target_lengths: np.ndarray
    ) -> np.ndarray:
        """The decoder's states for whole targets at once. Both sides are embeddings, end to end."""
        memory, past = self.new_stores("decoder", len(source)), self.new_stores("decoder", len(target))
        self.remember_source(self.encode(source, source_lengths), memory, 0)
        owners, positions = _places(target_lengths)
        return self.decode(
            target,
            Context(past, consecutive(target_lengths), owners, positions + 1),
            Context(memory, consecutive(source_lengths), owners, source_lengths[owners].astype(np.int32)),
        )

    def _stack(
        self,
        side: str,
        words: np.ndarray,
        positions: np.ndarray,
        contexts: Mapping[str, Context],
        adapter: Adapter | None,
    ) -> np.ndarray:
        x = np.multiply(words, self.description.embedding_scale, dtype=np.float32)
        if (table := self.arrays.get(f"{side}.positions")) is not None:
            x += table[positions]
        x = self._norm(f"{side}.first_norm", x)
        linear, normalises_first = adapter or self._linear, self.description.stack(side).normalises_first
        for layer, kind in self.description.blocks(side):
            name = f"{side}.{layer}.{kind}"
            norm = partial(self._norm, f"{name}.norm")
            y = linear(f"{name}.in", norm(x) if normalises_first else x)
            y = (
                self._attend(side, layer, kind, y, contexts[kind], positions)
                if kind in contexts
                else self._activate(y)
            )
            x += linear(f"{name}.out", y)
            x = x if normalises_first else norm(x)
        return self._norm(f"{side}.last_norm", x)

    def _linear(self, name: str, x: np.ndarray) -> np.ndarray:
        return self.linears[name](x)

    def _norm(self, name: str, x: np.ndarray) -> np.ndarray:
        if (gain := self.arrays.get(f"{name}.weight")) is None:
            return x
        bias, out, description = self.arrays[f"{name}.bias"], np.empty_like(x), self.description
        _check(name, len(gain) == len(bias) == x.shape[1])
        self.run("normalise", x, gain, bias, float(description.norm_epsilon), description.centres_norms, out)
        return out

    def _activate(self, x: np.ndarray) -> np.ndarray:
        out = (
            np.empty((len(x), x.shape[1] // 2), np.float32) if self.description.is_gated else np.empty_like(x)
        )
        _check("a gate", x.shape[1] % out.shape[1] == 0)
        self.run("activate", x, ACTIVATIONS.index(self.description.activation), out)
        return out

    def _attend(
        self, side: str, layer: int, kind: str, x: np.ndarray, context: Context, positions: np.ndarray
    ) -> np.ndarray:
        store = context.stores[layer]
        heads, size = store.shape[2:]
        bias = np.zeros((1, heads), np.float32)
        if kind == "self":
            self._remember(x, store, context.first_row)
            bias = self.arrays.get(f"{side}.relative_bias", bias)
        _check(
            "attention", x.shape[1] == heads * size * (3 if kind == "self" else 1) and bias.shape[1] == heads
        )
        scale = size**-0.5 if self.description.scales_attention else 1.0
        scratch = np.empty((heads, context.lists.shape[1]), np.float32)
        out = np.empty((len(x), heads, size), np.float32)
        self.run(
            "attend",
            x,
            store,
            context.lists,
            context.owners,
            context.lengths,
            positions,
            bias,
            scale,
            scratch,
            out,
        )
        return out.reshape(len(x), -1)

    def _remember(self, x: np.ndarray, store: np.ndarray, first_row: int) -> None:
        rows = store[first_row : first_row + len(x)]
        _check("keys and values", len(rows) == len(x) and x.shape[1] >= rows[0].size)
        self.run("remember", x, rows.reshape(len(x), -1))


def consecutive(lengths: np.ndarray) -> np.ndarray:
    """The lists of a `Context` for sentences that are stored end to end."""
    return np.add.outer(np.cumsum(lengths) - lengths, np.arange(lengths.max())).astype(np.int32)


def _places(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For sentences end to end, the sentence of each token and its position there."""
    owners, positions = np.nonzero(np.arange(lengths.max()) < lengths[:, None])
    return owners.astype(np.int32), positions.astype(np.int32)


def _check(name: str, shapes_fit: bool) -> None:
    if not shapes_fit:
        raise ValueError(f"the shape of {name} does not fit the model's settings")
