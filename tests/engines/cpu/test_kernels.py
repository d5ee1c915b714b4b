"""Each kernel against numpy or torch."""

import sys

import numpy as np
import pytest
import torch
from helpers import run
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control.engines.cpu.kernels import layout
from fairseq_control.engines.cpu.kernels.calling import load_kernels
from fairseq_control.engines.cpu.linear import Linear, packed_bytes, packed_floats, quantised
from fairseq_control.engines.cpu.output import Output

SEEDS = st.integers(0, 2**32)


def normal(seed, *shapes):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=shape).astype(np.float32) for shape in shapes]


@given(st.integers(1, 40), st.integers(1, 150), st.integers(1, 100), SEEDS)
def test_products_of_any_shape(rows, inputs, outputs, seed):
    x, weight, bias = normal(seed, (rows, inputs), (outputs, inputs), outputs)
    for pack, tolerance in ((packed_floats, 1e-5), (packed_bytes, 0.12)):
        layer = Linear(pack(weight, bias))
        np.testing.assert_allclose(layer(x), x @ weight.T + bias, atol=tolerance * inputs**0.5)
        np.testing.assert_array_equal(layer(x)[-1:], layer(x[-1:]))


def test_a_batch_larger_than_the_cache():
    x, weight, bias = normal(0, (301, 1024), (40, 1024), 40)
    np.testing.assert_allclose(Linear(packed_floats(weight, bias))(x), x @ weight.T + bias, atol=1e-3)


@given(SEEDS, st.sampled_from([-50, -1, 0, 1, 50]))
def test_the_largest_inputs_overflow_no_sum(seed, mean):
    (weight,) = normal(seed, (32, 64))
    x = np.ones((1, 64), np.float32)  # each becomes the largest byte
    whole, units = quantised(weight + mean)
    found = Linear(packed_bytes(weight + mean, np.zeros(32, np.float32)))(x)
    np.testing.assert_allclose(found[0], units * whole.sum(1), rtol=1e-4, atol=1e-4)


# Runs the kernels through numba, in a process that has chosen other instructions than the fastest.
OTHER_INSTRUCTIONS = """
import sys, numpy as np
from fairseq_control.engines.cpu import linear
from fairseq_control.engines.cpu.kernels import products, tile
from numba import njit

if sys.argv[1:]:  # another CPU's tile, with instructions that this one has
    tile.SHAPE = tile.SHAPES[sys.argv[1]]._replace(accumulate=tile.SHAPES["portable"].accumulate)
    products.ROWS, products.PANELS = tile.SHAPE.rows, tile.SHAPE.panels
linear.load_kernels = lambda: lambda name, *arguments: njit(getattr(products, name).py_func)(*arguments)
x, weight = (np.random.default_rng(0).normal(size=shape).astype("f") for shape in [(11, 70), (50, 70)])
print(*linear.Linear(linear.packed_bytes(weight, weight[:, 0]))(x).ravel())
"""


@pytest.mark.parametrize(
    ("instructions", "shape"),
    [*((x, []) for x in layout.supported_instructions()[1:]), ("portable", ["avx512_vnni"])],
    ids=str,
)
def test_all_instruction_sets_agree(instructions, shape):
    result = run(
        sys.executable, "-c", OTHER_INSTRUCTIONS, *shape, env={layout.INSTRUCTIONS_VARIABLE: instructions}
    )
    assert result.returncode == 0, result.stderr
    (x,), (weight,) = normal(0, (11, 70)), normal(0, (50, 70))
    expected = Linear(packed_bytes(weight, weight[:, 0]))(x).ravel()
    np.testing.assert_allclose(np.array(result.stdout.split(), float), expected, atol=1e-4)


@pytest.mark.parametrize("name", layout.ACTIVATIONS)
def test_activations(name):
    function = getattr(torch.nn.functional, name.removesuffix("_tanh"))
    x = np.concatenate([np.linspace(-12, 12, 1001), [-1e4, -200, 200, 1e4]], dtype=np.float32)[None]
    expected = function(
        torch.from_numpy(x), **({"approximate": "tanh"} if name == "gelu_tanh" else {})
    ).numpy()
    for inputs, factor in ((x, 1), (np.hstack([x, np.full_like(x, -2)]), -2)):
        load_kernels()("activate", inputs, layout.ACTIVATIONS.index(name), out := np.empty_like(x))
        np.testing.assert_allclose(out, factor * expected, rtol=1e-5, atol=5e-6)


@given(st.sampled_from([1, 3, 700]), st.integers(1, 1500), st.integers(1, 102), SEEDS)
def test_the_best_words_are_those_of_a_whole_softmax(rows, words, count, seed):
    states, weight, bias = normal(seed, (rows, 8), (words, 8), words)
    layer = Output({f"output.{name}": x for name, x in packed_floats(3 * weight, bias).items()})
    expected = torch.from_numpy(layer(states)).log_softmax(1).numpy()
    asked = np.array([[rows - 1, words - 1], [0, words // 2]])
    found = layer.top_k(states, count, asked)
    np.testing.assert_allclose(found.log_probs, -np.sort(-expected)[:, :count], atol=2e-5)
    np.testing.assert_allclose(np.take_along_axis(expected, found.words, 1), found.log_probs, atol=2e-5)
    np.testing.assert_allclose(found.asked, expected[tuple(asked.T)], atol=2e-5)


def test_a_kernel_refuses_an_array_that_it_would_misread():
    x, out = normal(0, (4, 8), (4, 8))
    with pytest.raises(TypeError):
        load_kernels()("activate", x[:, ::2], 0, out)
    with pytest.raises(KeyError):
        load_kernels()("activate", x.astype(np.float64), 0, out)
