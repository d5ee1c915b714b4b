"""Converting a model's weights to the arrays that the engine maps into memory."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from fairseq_control.engines.cpu.description import SIDES, Description, Source, Tensors
from fairseq_control.engines.cpu.linear import packed_bytes, packed_floats
from fairseq_control.engines.cpu.transformer import Transformer

PROBE_SENTENCES, PROBE_TOKENS = 4, 24
OUTLIER = 4  # an input whose peak is this many times the median input's is an outlier


class Conversion:
    """Reads a model's weights under the engine's names, and packs them."""

    def __init__(
        self, description: Description, sources: Mapping[str, Source], tensors: Tensors, base: Tensors
    ) -> None:
        """`base` has the pretrained model's `tensors`, if there is one, as they were before any training."""
        self.description, self.sources, self.tensors, self.base = description, sources, tensors, base
        weights = [name.removesuffix(".weight") for name in sources if name.endswith(".weight")]
        self.norms = [name for name in weights if name.endswith("norm")]
        self.linears = [name for name in weights if name not in self.norms]
        self._peaks: dict[str, np.ndarray] = {}  # of each input of the layers that read the residual stream

    def arrays(self, is_quantised: bool) -> Iterator[tuple[str, np.ndarray]]:
        """Yields them one at a time, so that a large model is never in memory twice."""
        tables = {
            name: self.read(name) for name in self.sources if name.endswith((".positions", ".relative_bias"))
        }
        for name in self.norms:
            tables[f"{name}.weight"], tables[f"{name}.bias"] = self._layer(name)
        states = self._probe(tables)
        yield from tables.items()
        is_shared = self.sources["encoder.words"] == self.sources["decoder.words"]
        for side in SIDES[: 1 if is_shared else 2]:
            words = self.read(f"{side}.words")
            yield f"{side}.words", words.astype(np.float16 if is_quantised else np.float32)
        for name in self.linears:
            weight, bias = self._layer(name)
            if not is_quantised:
                parts = packed_floats(weight, bias)
            elif name == "output":
                parts = _balanced_output(weight, bias, states)
            else:
                parts = _without_outliers(weight, bias, self._peaks.get(name))
            yield from ((f"{name}.{part}", x) for part, x in parts.items())
            if self.base and name != "output":  # the unit of a low-rank update
                yield f"{name}.base_norm", np.array(np.linalg.norm(self.read(f"{name}.weight", self.base)))

    def read(self, name: str, tensors: Tensors | None = None) -> np.ndarray:
        source = self.sources[name]
        if isinstance(source, np.ndarray):
            return np.ascontiguousarray(source, np.float32)
        parts = [(tensors or self.tensors)[x] for x in ([source] if isinstance(source, str) else source)]
        return np.ascontiguousarray(parts[0] if len(parts) == 1 else np.concatenate(parts), np.float32)

    def _layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        weight, has_bias = self.read(f"{name}.weight"), f"{name}.bias" in self.sources
        bias = self.read(f"{name}.bias") if has_bias else np.zeros(len(weight), np.float32)
        if name == "output" and self.description.output_scale != 1:
            weight = weight * np.float32(self.description.output_scale)
        return weight, bias

    def _probe(self, tables: Mapping[str, np.ndarray]) -> np.ndarray:
        """The decoder's states for random words, in float32. Computing them also checks the shapes."""
        linears = {name: partial(self._multiply, name) for name in self.linears}
        model, rng = Transformer(self.description, tables, linears, np.float32), np.random.default_rng(0)
        length = min(PROBE_TOKENS, self.description.encoder.positions, self.description.decoder.positions)
        lengths, rows = np.full(PROBE_SENTENCES, length, np.int32), PROBE_SENTENCES * length
        source, target = (
            words[(len(words) ** rng.random(rows)).astype(int) - 1]  # frequent words come first, as a rule
            for words in (self.read(f"{side}.words") for side in SIDES)
        )
        return model.forward(source, target, lengths, lengths)

    def _multiply(self, name: str, x: np.ndarray) -> np.ndarray:
        if not name.endswith(".out"):
            self._peaks[name] = np.abs(x).max(0)
        weight, bias = self._layer(name)
        return x @ weight.T + bias


def _without_outliers(
    weight: np.ndarray, bias: np.ndarray, peaks: np.ndarray | None
) -> dict[str, np.ndarray]:
    """A layer in int8, whose largest inputs are scaled down and their weights up.

    In BART one input can be 200 times as large as the rest, which would round all others to nothing.
    """
    if peaks is None or not 0 < (limit := OUTLIER * np.median(peaks)) < peaks.max():
        return packed_bytes(weight, bias)
    factors = limit / np.maximum(peaks, limit)
    return packed_bytes(weight / factors, bias) | {"factors": factors}


def _balanced_output(weight: np.ndarray, bias: np.ndarray, states: np.ndarray) -> dict[str, np.ndarray]:
    """The output layer in int8, for inputs of `(state - centre) * factors`.

    In T5 a few of its inputs are a hundred times as large as the rest, whatever the text. The inputs and the
    weights therefore share these outliers, as in SmoothQuant (Xiao et al. 2023).
    """
    weight = weight - weight.mean(0)  # what all words have in common changes no probability
    centre = np.median(states, axis=0)
    factors, bias = balancing_factors(weight, states - centre), bias + weight @ centre
    weight /= factors
    return packed_bytes(weight, bias) | {"centre": centre, "factors": factors}


def balancing_factors(weight: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """For each input, the factor that makes it as large as its weights are when they are divided by it."""
    sizes = np.linalg.norm(inputs, axis=0), np.sqrt(np.einsum("oi,oi->i", weight, weight))
    inputs, weights = (np.maximum(x, np.mean(x) / 4) + np.float32(1e-10) for x in sizes)
    return np.sqrt(weights / inputs)
