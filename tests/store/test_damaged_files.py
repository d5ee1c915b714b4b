"""A damaged model or checkpoint is named in the error, and loading one never runs its code."""

import json
import shutil

import pytest
import torch
from helpers import Payload, control

from fairseq_control import InputError, Translator
from fairseq_control.store.integrity import write_checksums
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_model import torch_model


def test_a_pickle_with_code_never_runs(tmp_path):
    torch.save({"model": Payload(tmp_path / "ran"), "cfg": {}}, tmp_path / "bad.pt")
    with pytest.raises(SystemExit, match="unsafe to load"):
        control("export", tmp_path / "bad.pt", "--out", tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["bad.pt"]


def test_a_setting_with_code_never_runs(toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text("utf-8"))
    config["architecture"]["adaptive_softmax_cutoff"] = f"__import__('os').mkdir({str(tmp_path / 'ran')!r})"
    (folder / "config.json").write_text(json.dumps(config))
    write_checksums(folder)
    with pytest.raises(InputError, match="list of numbers"):
        torch_model(StoredModel.open(folder))
    Translator.load(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "name", ["config.json", "model.safetensors", "sentencepiece.model", "checksums.json"]
)
def test_a_truncated_model_file_is_named(toy_model, tmp_path, name):
    folder = shutil.copytree(toy_model, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(InputError, match=name):
        Translator.load(folder)


def test_a_truncated_checkpoint_is_named(toy_checkpoint, tmp_path):
    (tmp_path / "half.pt").write_bytes(toy_checkpoint.read_bytes()[:100_000])
    with pytest.raises(SystemExit, match=r"half.pt"):
        control("export", tmp_path / "half.pt", "--out", tmp_path / "model")
