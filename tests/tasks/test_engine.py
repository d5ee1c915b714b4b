"""`fairseq-generate` runs on the CPU engine where it can, with the output of fairseq's layers."""

from unittest import mock

import numpy as np
import pytest
from helpers import PLUGIN, fairseq, generate, hypotheses, train, write

from fairseq_control.engines.cpu.backend import CpuBackend
from fairseq_control.engines.fairseq_layers.backend import TorchBatch


def with_threads(count):
    return mock.patch("torch.get_num_threads", return_value=count)


@pytest.mark.parametrize("limit", [200, 5])
def test_threads_share_a_batch_and_give_what_the_layers_give(toy_data, toy_checkpoint, tmp_path, limit):
    requests = write(tmp_path / "requests", ["politeness=polite", "", "length=0.8", "oracle"] * 50)
    command = ["generate", toy_data, *PLUGIN, "--path", toy_checkpoint, "--attr-file", requests]
    command += ["--beam", 3, "--nbest", 3, "--max-len-b", limit]
    with with_threads(3), mock.patch.object(TorchBatch, "search", side_effect=AssertionError):
        on_engine = fairseq(*command)
    with with_threads(64), mock.patch.object(CpuBackend, "open", side_effect=AssertionError):
        on_layers = fairseq(*command)
    assert hypotheses(on_engine) == hypotheses(on_layers)
    scores = [" ".join(map(" ".join, hypotheses(x, "P"))).split() for x in (on_engine, on_layers)]
    np.testing.assert_allclose(*np.array(scores, float), atol=5e-4)


def test_weights_in_training_stay_on_the_layers(toy_data, tmp_path):
    flags = ["--eval-bleu", "--eval-bleu-args", '{"beam": 2, "max_len_b": 2}']
    with with_threads(1), mock.patch.object(CpuBackend, "open", side_effect=AssertionError):
        train(toy_data, tmp_path, *flags, updates=1, validate=True)


def test_an_activation_that_the_engine_lacks_stays_on_the_layers(toy_data, toy_checkpoint):
    flags = ["--model-overrides", "{'activation_fn': 'tanh'}", "--beam", 1, "--max-len-b", 2]
    with with_threads(1), mock.patch.object(CpuBackend, "open", side_effect=AssertionError):
        assert len(generate(toy_data, toy_checkpoint, *flags)) == 200
