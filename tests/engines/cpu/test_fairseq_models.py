"""The CPU engine computes what fairseq's layers do, under every control method."""

import numpy as np
import pytest
from engines.comparing import log_probs
from helpers import control, train
from safetensors.numpy import save_file

from fairseq_control.controls.values import controls_from_values
from fairseq_control.engines.choice import load_backend
from fairseq_control.engines.cpu.backend import CpuBackend
from fairseq_control.engines.fairseq_layers.backend import TorchBackend
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.store.integrity import WEIGHTS_FILE, write_checksums
from fairseq_control.store.model_folder import StoredModel

POST_NORM = ["--arch", "additive_transformer", "--decoder-attention-heads", 2]
VARIANTS = [
    [],
    ["--control-layers", 1, "--vector-form", "paper", "--continuous-attrs", "politeness"],
    ["--vector-per-layer", "--activation-fn", "gelu", "--no-scale-embedding", "--layernorm-embedding"],
    [*POST_NORM, "--encoder-learned-pos", "--decoder-learned-pos"],
    ["--control-method", "prefix", "--no-token-positional-embeddings", "--activation-fn", "gelu_accurate"],
    ["--control-method", "tag_inv"],
    ["--control-method", "tag_src_block"],
    ["--control-method", "tag_src_tgt"],
    [*POST_NORM, "--control-method", "tag_src_tgt"],
]
VALUES = [[0.8, 1.0, 0.1], [np.nan] * 3, [1.3, 1.5, np.nan], [np.nan, 1.0, 0.3]]


def random_model(data, folder, *flags):
    control("export", train(data, folder, "--max-tokens", 64, *flags, updates=1), "--out", folder / "model")
    stored, rng = StoredModel.open(folder / "model"), np.random.default_rng(0)
    noisy = {name: x + rng.normal(0, 0.03, x.shape).astype("f") for name, x in stored.weights().items()}
    save_file(noisy, stored.folder / WEIGHTS_FILE)
    write_checksums(stored.folder)
    return stored


@pytest.mark.parametrize("flags", VARIANTS, ids=str)
def test_log_probabilities_are_those_of_fairseq(toy_data, tmp_path, flags):
    stored = random_model(toy_data, tmp_path, *flags)
    expected = log_probs(TorchBackend.load(stored, "cpu", True, 1), VALUES)
    for exact, tolerance in ((True, 1e-4), (False, 0.25)):
        backend = load_backend(stored, "cpu", exact, 1)
        assert isinstance(backend, CpuBackend)
        np.testing.assert_allclose(log_probs(backend, VALUES), expected, atol=tolerance)


@pytest.mark.parametrize("arch", ["tag_transformer_small", "additive_lstm"])
def test_scoring_a_translation_gives_the_scores_of_its_search(toy_data, tmp_path, arch):
    checkpoint = train(toy_data, tmp_path, "--control-method", "tag_src_tgt", "--max-tokens", 64, arch=arch)
    control("export", checkpoint, "--out", tmp_path / "model")
    backend = load_backend(StoredModel.open(tmp_path / "model"), "cpu", True, None)
    batch, controls = backend.open([[5, 6, 7], [8], [9, 10]]), controls_from_values(np.ones((3, 3)))
    found = batch.search(controls, SearchOptions(4), Stops.at(np.array([5, 3, 4])))
    found[1] = []
    scores = batch.score(controls, [[x["tokens"].tolist() for x in own] for own in found])
    expected = [x["positional_scores"] for own in found for x in own]
    np.testing.assert_allclose(np.concatenate(scores[0] + scores[2]), np.concatenate(expected), atol=1e-4)


def test_other_architectures_get_torch(toy_data, tmp_path):
    stored = random_model(toy_data, tmp_path, "--activation-fn", "tanh")
    assert isinstance(load_backend(stored, "cpu", False, None), TorchBackend)
