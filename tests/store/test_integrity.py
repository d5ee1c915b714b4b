"""A damaged model is refused by the CPU engine and by torch's, with or without checksums."""

import errno
import json
import shutil
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from helpers import ROOT, control, read
from safetensors.numpy import load_file, save_file

from data_prep.common.subwords import Subwords, Vocabulary
from fairseq_control import InputError
from fairseq_control.engines.cpu.loading import load_cpu_backend
from fairseq_control.engines.fairseq_layers.backend import TorchBackend
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.export import export
from fairseq_control.store.integrity import CHECKSUMS_FILE, WEIGHTS_FILE, write_checksums
from fairseq_control.store.model_folder import HUGGING_FACE, StoredModel

OLD = ROOT / "tests/formats/1"


def on_cpu_engine(stored):
    return load_cpu_backend(stored, True, 1)


def on_torch(stored):
    if stored.config.kind != HUGGING_FACE:
        return TorchBackend.load(stored, "cpu", True, 1)
    from fairseq_control.engines.transformers_layers.backend import HfBackend

    return HfBackend.load(stored, "cpu", True, 1)


on_both = pytest.mark.parametrize("load", [on_cpu_engine, on_torch])


def change_weights(folder, change, names=""):
    tensors = load_file(folder / WEIGHTS_FILE)
    changed = {name: change(x) for name, x in tensors.items() if names in name}
    save_file(tensors | changed, folder / WEIGHTS_FILE, {"format": "pt"})


def change_setting(folder, name, by):
    config = json.loads((folder / "config.json").read_bytes())
    config.get("architecture", config)[name] += by
    (folder / "config.json").write_text(json.dumps(config))


def sort_keys(folder):
    """This changes the order of the levels, and so would swap the registers."""
    config = json.loads((folder / "config.json").read_bytes())
    config["dials"] = json.loads(json.dumps(config["dials"], sort_keys=True))
    (folder / "config.json").write_text(json.dumps(config))


def with_one_nan(tensor):
    tensor.flat[-1] = np.nan
    return tensor


def other_subwords():
    lines = read(OLD / "test.de")
    return Subwords.train(lines, size=60, kind="bpe", character_coverage=1, threads=1)


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(OLD, tmp_path / "old")


@pytest.fixture
def new(tmp_path):
    export(OLD / "checkpoint.pt", tmp_path / "new", OLD / "data")
    return tmp_path / "new"


@pytest.fixture(scope="module")
def untrained(toy_corpus, tmp_path_factory):
    pytest.importorskip("transformers")
    from hf_models import write_model

    folder = tmp_path_factory.mktemp("untrained")
    for family in ("t5", "marian"):
        write_model(family, toy_corpus, folder / family, updates=0)
    return folder


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda x: change_weights(x, np.negative, "fc1"), "model.safetensors is damaged"),
        (lambda x: (x / WEIGHTS_FILE).unlink(), "model.safetensors is missing"),
        (lambda x: Vocabulary(*[other_subwords()] * 2).save(x), "sentencepiece.model is damaged"),
        (lambda x: (x / "sentencepiece.dictionary.json").write_text('["a"]'), "dictionary.json is damaged"),
        (lambda x: change_setting(x, "decoder_attention_heads", 2), "config.json is damaged"),
        (sort_keys, "config.json is damaged"),
    ],
)
def test_a_new_folder_that_has_changed_is_refused(new, damage, message):
    StoredModel.open(new)  # which caches its checksums
    damage(new)
    with pytest.raises(InputError, match=message):
        StoredModel.open(new)


def test_a_failed_write_names_its_file(tmp_path):
    full = OSError(errno.ENOSPC, "No space left on device")
    with (
        mock.patch.object(Path, "write_bytes", side_effect=full),
        pytest.raises(InputError, match=r"cannot write out.model\.safetensors: No space left"),
    ):
        export(OLD / "checkpoint.pt", tmp_path / "out", OLD / "data")


def test_a_folder_that_is_rewritten_on_purpose_gets_new_checksums(new):
    change_weights(new, np.negative, "fc1")
    write_checksums(new)
    on_cpu_engine(StoredModel.open(new))


def test_the_base_of_a_folder_with_checksums_can_move(old):
    write_checksums(folder := old / "retrofitted")
    (old / "plain.pt").rename(old / "moved.pt")
    config = json.loads((folder / "config.json").read_bytes())
    config["base"]["name"] = str(old / "moved.pt")
    (folder / "config.json").write_text(json.dumps(config, indent=4), "utf-8-sig")
    request = ["--exact", "--attr-weights", "politeness=informal,length=1.2"]
    assert control("translate", folder, old / "test.en", *request) == read(old / "retrofitted.de")


def test_checksums_add_nothing_that_the_first_release_would_refuse(new):
    ours, first = (json.loads((x / "config.json").read_bytes()) for x in (new, OLD / "model"))
    assert (ours.keys(), ours["version"]) == (first.keys(), first["version"])
    assert (new / CHECKSUMS_FILE).exists()


@on_both
@pytest.mark.parametrize("name", ["model", "retrofitted"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda x: change_weights(x, np.zeros_like), "holds only zeros"),
        (lambda x: change_weights(x, with_one_nan, "control"), "holds NaN"),
        (lambda x: Vocabulary(*[other_subwords()] * 2).save(x), "does not belong|do not fit"),
        (lambda x: change_setting(x, "decoder_layers", 1), "does not belong|do not fit"),
        (lambda x: change_setting(x, "decoder_layers", -1), "does not belong|do not fit"),
    ],
    ids=["zeros", "nan", "subwords", "more layers", "fewer layers"],
)
def test_an_old_folder_that_is_damaged_is_refused(old, name, damage, message, load):
    damage(old / name)
    with pytest.raises(InputError, match=message):
        load(StoredModel.open(old / name))


@on_both
@pytest.mark.parametrize(("family", "layers"), [("t5", "num_layers"), ("marian", "encoder_layers")])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda x, _: change_weights(x, np.zeros_like), "holds only zeros"),
        (lambda x, _: change_weights(x, with_one_nan, "shared"), "holds NaN"),
        (lambda x, layers: change_setting(x, layers, 1), "is missing|lack"),
        (lambda x, layers: change_setting(x, layers, -1), "more layers than its settings"),
    ],
    ids=["zeros", "nan", "more layers", "fewer layers"],
)
def test_a_damaged_hugging_face_model_is_refused(untrained, tmp_path, family, layers, damage, message, load):
    damage(folder := shutil.copytree(untrained / family, tmp_path / family), layers)
    with pytest.raises(InputError, match=message):
        load(StoredModel.open(folder, source_lang="en", target_lang="de"))


@on_both
def test_subwords_that_are_not_the_base_models_are_refused(untrained, load):
    stored = replace(StoredModel.open(untrained / "t5"), vocabulary=Vocabulary.load(OLD / "model"))
    with pytest.raises(InputError, match="the subwords are not those of"):
        load(stored)


def test_a_checkpoint_that_diverged_is_not_exported(old):
    state = read_checkpoint(old / "checkpoint.pt")
    state["model"]["decoder.layers.0.fc1.weight"][0, 0] = torch.nan
    torch.save(state, old / "checkpoint.pt")
    with pytest.raises(InputError, match=r"fc1\.weight holds NaN"):
        export(old / "checkpoint.pt", old / "out", old / "data")
    assert not (old / "out").exists()
