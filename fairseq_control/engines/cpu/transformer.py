"""fairseq's Transformer as two graphs: the encoder, and one step of the decoder."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from onnxruntime import InferenceSession

from fairseq_control.engines.cpu.graph import Graph, Value
from fairseq_control.engines.cpu.products import int8_products
from fairseq_control.engines.cpu.weights import ACTIVATIONS, Weights
from fairseq_control.search.options import block_size


class Side:
    """The parts that the encoder and the decoder have in common."""

    def __init__(self, name: str, weights: Weights, is_quantised: bool) -> None:
        self.name, self.weights, self.is_quantised, self.graph = name, weights, is_quantised, Graph()
        self.heads = weights.architecture[f"{name}_attention_heads"]

    def stack(self, *attentions: Callable[[Value, str], Value]) -> Value:
        """From "x", a row for each token, through all layers, each with these attentions."""
        x = self.norm(self.graph.input("x"), f"{self.name}.layernorm_embedding")
        for layer in self.weights.layers(self.name):
            for name, attend in zip(("self_attn", "encoder_attn"), attentions, strict=False):
                x = self.residual(
                    x, f"{layer}.{name}_layer_norm", partial(self.attention, attend, f"{layer}.{name}")
                )
            x = self.residual(x, f"{layer}.final_layer_norm", partial(self.feed_forward, layer))
        return self.norm(x, f"{self.name}.layer_norm")

    def residual(self, x: Value, norm: str, block: Callable[[Value], Value]) -> Value:
        if self.weights.architecture[f"{self.name}_normalize_before"]:
            return self.graph("Add", x, block(self.norm(x, norm)))
        return self.norm(self.graph("Add", x, block(x)), norm)

    def attention(self, attend: Callable[[Value, str], Value], name: str, x: Value) -> Value:
        return self.linear(attend(x, name), [f"{name}.out_proj"])[0]

    def feed_forward(self, layer: str, x: Value) -> Value:
        activation = ACTIVATIONS[self.weights.architecture["activation_fn"]]
        hidden = self.graph(activation, self.updated(x, f"{layer}.fc1", is_signed=True))
        return self.updated(hidden, f"{layer}.fc2", is_signed=activation != "Relu")

    def updated(self, x: Value, name: str, is_signed: bool) -> Value:
        """A linear layer, with its low-rank update if the model is retrofitted."""
        graph, arrays, (y,) = self.graph, self.weights.arrays, self.linear(x, [name], is_signed)
        if f"{name}.update.up" not in arrays:
            return y
        down, gate, shift, up = (arrays[f"{name}.update.{part}"] for part in ("down", "gate", "shift", "up"))
        low = graph("Mul", graph("MatMul", x, down.T), graph("MatMul", "request", gate))
        return graph("Add", y, graph("MatMul", graph("Add", low, graph("MatMul", "request", shift)), up.T))

    def norm(self, x: Value, name: str) -> Value:
        arrays = self.weights.arrays
        if f"{name}.weight" not in arrays:
            return x
        return self.graph("LayerNormalization", x, arrays[f"{name}.weight"], arrays[f"{name}.bias"])

    def linear(self, x: Value, names: Sequence[str], is_signed: bool = True) -> list[Value]:
        products = self.products(x, [self._array(name, "weight") for name in names], is_signed)
        return [
            self.graph("Add", y, self._array(name, "bias")) for y, name in zip(products, names, strict=True)
        ]

    def _array(self, name: str, kind: str) -> np.ndarray:
        """Attention's scale is folded into the queries."""
        array = self.weights.arrays[f"{name}.{kind}"]
        return array * np.float32(math.sqrt(self.heads / len(array))) if name.endswith("q_proj") else array

    def products(self, x: Value, matrices: Sequence[np.ndarray], is_signed: bool = True) -> list[Value]:
        if self.is_quantised:
            return int8_products(self.graph, x, matrices, is_signed)
        return [self.graph("FusedMatMul", x, matrix, transB=1) for matrix in matrices]


def encoder_session(weights: Weights, is_quantised: bool) -> InferenceSession:
    """From "x" and "is_word" to each decoder layer's cross-attention keys and values."""
    side = Side("encoder", weights, is_quantised)
    graph = side.graph
    is_word = graph.input("is_word", "int32")
    by_sentence = graph("Concat", graph("Shape", is_word), [-1], axis=0)

    def attend(x: Value, name: str) -> Value:
        projections = side.linear(x, [f"{name}.{kind}_proj" for kind in "qkv"])
        heads = graph(
            "MultiHeadAttention",
            *(graph("Reshape", y, by_sentence) for y in projections),
            "",
            is_word,
            num_heads=side.heads,
            scale=1.0,
            mask_filter_value=-1e30,
        )
        return graph("Flatten", heads, axis=2)

    names = [f"{layer}.encoder_attn.{kind}_proj" for layer in weights.layers("decoder") for kind in "kv"]
    shape = graph(
        "Concat", graph("Shape", is_word), [weights.architecture["decoder_attention_heads"], -1], axis=0
    )
    # Keys are [sentences, heads, head dim, length], and values [sentences, heads, length, head dim].
    orders = ([0, 2, 3, 1], [0, 2, 1, 3])
    memory = side.linear(side.stack(attend), names)
    return graph.session(
        [graph("Transpose", graph("Reshape", x, shape), perm=orders[i % 2]) for i, x in enumerate(memory)]
    )


def step_session(weights: Weights, is_quantised: bool) -> InferenceSession:
    """From each hypothesis's last word to its offers, and to that word's keys and values in each layer.

    `backend.OnnxDecoder` makes the inputs. Indices address tensors with a row for each token and head.
    """
    side = Side("decoder", weights, is_quantised)
    graph, width = side.graph, weights.dim // side.heads
    ancestors, spread, collect = (graph.input(name, "int64") for name in ("ancestors", "spread", "collect"))
    mask = graph.input("mask")
    if weights.has_updates:
        graph.input("request")
    new: list[Value] = []
    past, memory = (
        iter([graph.input(f"{x}{i}") for i in range(2 * len(weights.layers("decoder")))])
        for x in ("past", "memory")
    )

    def attend_to_self(x: Value, name: str) -> Value:
        projections = side.linear(x, [f"{name}.{kind}_proj" for kind in "qkv"])
        query, key, value = (graph("Reshape", y, [0, side.heads, 1, width]) for y in projections)
        new.extend([key, value])
        # The new word is scored apart from the old ones, which saves copying these to join it.
        old = graph("FusedMatMul", query, graph("Gather", next(past), ancestors), transB=1)
        scores = graph("Concat", old, graph("ReduceSum", graph("Mul", query, key), [3]), axis=3)
        shares = graph("Softmax", scores)
        of_old, of_new = graph("Slice", shares, [0], [-1], [3]), graph("Gather", shares, [-1], axis=3)
        heads = graph(
            "Add",
            graph("MatMul", of_old, graph("Gather", next(past), ancestors)),
            graph("Mul", of_new, value),
        )
        return graph("Reshape", heads, [0, -1])

    def attend_to_source(x: Value, name: str) -> Value:
        queries = graph("Gather", graph("Reshape", *side.linear(x, [f"{name}.q_proj"]), [-1, width]), spread)
        scores = graph("Add", graph("MatMul", queries, next(memory)), mask)
        heads = graph("Reshape", graph("MatMul", graph("Softmax", scores), next(memory)), [-1, width])
        return graph("Reshape", graph("Gather", heads, collect), [0, -1])

    log_probs = graph(
        "LogSoftmax", *side.products(side.stack(attend_to_self, attend_to_source), [weights.output])
    )
    best = _top(graph, log_probs, len(weights.output), graph.input("count", "int64"))
    return graph.session([*best, graph("GatherND", log_probs, graph.input("asked", "int64")), *new])


def _top(graph: Graph, log_probs: Value, size: int, count: Value) -> list[Value]:
    if (block := block_size(size)) == 1:
        return graph.several(2, "TopK", log_probs, count)
    blocks = graph("Reshape", log_probs, [0, -1, block])
    _, chosen = graph.several(2, "TopK", graph("ReduceMax", blocks, [2], keepdims=0), count)
    rows = graph("GatherND", blocks, graph("Unsqueeze", chosen, [2]), batch_dims=1)
    best, places = graph.several(2, "TopK", graph("Reshape", rows, [0, -1]), count)
    starts = graph("Mul", graph("GatherElements", chosen, graph("Div", places, block), axis=1), block)
    return [best, graph("Add", starts, graph("Mod", places, block))]
