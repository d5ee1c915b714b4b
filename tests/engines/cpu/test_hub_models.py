"""The CPU engine computes what transformers' layers do, for each family."""

import json
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("transformers")

import torch
import transformers
from engines.comparing import log_probs
from helpers import control, prepare_pairs
from hf_models import FAMILIES, write_model
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file

from fairseq_control import InputError
from fairseq_control.engines.cpu.conversion import Conversion
from fairseq_control.engines.cpu.loaders import HUGGING_FACE_LOADERS
from fairseq_control.engines.cpu.loading import load_cpu_backend
from fairseq_control.engines.cpu.output import Output
from fairseq_control.engines.cpu.transformer import Transformer
from fairseq_control.engines.transformers_layers.backend import HfBackend
from fairseq_control.store.integrity import write_checksums
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.tensors import open_tensors

NO_VALUES = np.empty((4, 0))
VALUES = [[0.8, 1.0], [np.nan, np.nan], [1.3, np.nan], [np.nan, 1.5]]


def add_noise(file):
    """Fresh norms, biases and updates are ones and zeros, which would hide a mix-up."""
    rng, tensors = np.random.default_rng(0), load_file(file)
    for name, x in tensors.items():
        x += rng.normal(0, 0.1 if x.ndim == 1 or name.startswith("updates") else 0.01, x.shape).astype("f")
    save_file(tensors, file, {"format": "pt"})


def assert_same(stored, values):
    expected = log_probs(HfBackend.load(stored, "cpu", True, 1), values)
    for is_quantised, tolerance in ((False, 2e-4), (True, 0.25)):
        found = log_probs(load_cpu_backend(stored, is_quantised, 1), values)
        np.testing.assert_allclose(found, expected, atol=tolerance)
    return expected


def opened(name):
    return StoredModel.open(name, source_lang="en", target_lang="de")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_as_it_is(family, toy_corpus, tmp_path):
    write_model(family, toy_corpus, tmp_path / "base", updates=0)
    add_noise(tmp_path / "base/model.safetensors")
    assert_same(opened(tmp_path / "base"), NO_VALUES)


@pytest.mark.parametrize(("family", "layers"), [("t5", 0), ("gated_t5", 1), ("marian", 1)])
def test_a_retrofitted_model(family, layers, toy_corpus, tmp_path):
    base, data, model = (tmp_path / name for name in ("base", "data", "model"))
    write_model(family, toy_corpus, base, updates=30)
    prepare_pairs(toy_corpus, data, "--pretrained", base, "--attributes", "length,politeness", train=["test"])
    control("retrofit", base, "--data", data, "--out", model, "--updates", 1, "--finetune-layers", layers)
    add_noise(model / "model.safetensors")
    write_checksums(model)
    steered = assert_same(StoredModel.open(model), VALUES)
    neutral = log_probs(load_cpu_backend(StoredModel.open(model), False, 1), np.full((4, 2), np.nan))
    assert abs(steered - neutral).max() > 0.01


def test_an_outlier_does_not_drown_the_other_inputs(toy_corpus, tmp_path):
    write_model("mbart", toy_corpus, base := tmp_path / "base", updates=30)
    tensors = load_file(base / "model.safetensors")
    for layer in ("model.decoder.layers.0", "model.decoder.layers.1"):  # the model's function stays the same
        tensors[f"{layer}.final_layer_norm.weight"][0] *= 2000
        tensors[f"{layer}.final_layer_norm.bias"][0] *= 2000
        tensors[f"{layer}.fc1.weight"][:, 0] /= 2000
    save_file(tensors, base / "model.safetensors", {"format": "pt"})
    assert_same(opened(base), NO_VALUES)


def test_a_stray_output_layer_is_ignored(toy_corpus, tmp_path):
    write_model("marian", toy_corpus, base := tmp_path / "base", updates=0)
    expected, tensors = assert_same(opened(base), NO_VALUES), load_file(base / "model.safetensors")
    stray = np.random.default_rng(0).normal(size=tensors["model.shared.weight"].shape).astype("f")
    save_file(tensors | {"lm_head.weight": stray}, base / "model.safetensors", {"format": "pt"})
    np.testing.assert_array_equal(assert_same(opened(base), NO_VALUES), expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"decoder_layers": 1}, "more layers"),
        ({"decoder_layers": 3}, "is missing"),
        ({"d_model": 32}, "cannot load"),
    ],
)
def test_settings_that_contradict_the_weights_are_refused(settings, message, toy_corpus, tmp_path):
    write_model("marian", toy_corpus, base := tmp_path / "base", updates=0)
    (base / "config.json").write_text(json.dumps(json.loads((base / "config.json").read_text()) | settings))
    with pytest.raises(InputError, match=message):
        load_cpu_backend(opened(base), True, 1)


@pytest.mark.pretrained
@pytest.mark.parametrize(
    "name", ["google-t5/t5-small", "google-t5/t5-base", "google/flan-t5-small", "facebook/bart-large-cnn"]
)
def test_real_weights(name):
    """Through the model alone, because BART does not translate and has a tokenizer of another kind."""
    folder = Path(
        snapshot_download(
            name, allow_patterns=["*.json", "*.model", "*.txt", "model.safetensors"], ignore_patterns="*/*"
        )
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    reference = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).eval()
    sentence = "The roads will be very busy tomorrow, so please leave before seven."
    source, target = tokenizer(f"summarize: {sentence}").input_ids, tokenizer(sentence).input_ids
    previous = [reference.config.decoder_start_token_id, *target[:-1]]
    with torch.no_grad():
        logits = reference(torch.tensor([source]), decoder_input_ids=torch.tensor([previous])).logits[0]
    expected = logits.log_softmax(1).numpy()[np.arange(len(target)), target]

    config, tensors = (
        json.loads((folder / "config.json").read_text()),
        open_tensors([folder / "model.safetensors"]),
    )
    loader = HUGGING_FACE_LOADERS[config["model_type"]](config)
    for is_quantised, tolerance in ((False, 1e-3), (True, 0.6)):
        arrays = dict(
            Conversion(loader.description, loader.sources(tensors), tensors, {}).arrays(is_quantised)
        )
        model = Transformer.of(loader.description, arrays)
        words = arrays["encoder.words"]
        states = model.forward(
            words[source], words[previous], np.array([len(source)]), np.array([len(target)])
        )
        found = Output(arrays).top_k(states, 1, np.column_stack([np.arange(len(target)), target])).asked
        np.testing.assert_allclose(found, expected, atol=tolerance)
