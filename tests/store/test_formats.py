"""What users have stored still opens, and translates as it did. Never change the files in `formats`."""

import json
import shutil

import pytest
import torch
from helpers import ROOT, control, generate, read

from fairseq_control.patches.safe_loading import read_checkpoint

VERSIONS = sorted((ROOT / "tests/formats").glob("[0-9]*"))
REQUEST = ["--attr-weights", "politeness=informal,length=1.2"]


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def stored(request):
    return request.param


def test_model_folders(stored):
    for name in ("model", "retrofitted"):
        assert control("translate", stored / name, stored / "test.en", "--exact", *REQUEST) == read(
            stored / f"{name}.de"
        )


def test_the_checkpoint_with_its_data(stored, tmp_path):
    assert generate(stored / "data", stored / "checkpoint.pt", *REQUEST) == read(stored / "model.de")
    control("export", stored / "checkpoint.pt", "--data", stored / "data", "--out", tmp_path / "model")
    assert control("translate", tmp_path / "model", stored / "test.en", "--exact", *REQUEST) == read(
        stored / "model.de"
    )


def test_the_annotations_and_the_alignment_table(stored):
    assert generate(stored / "data", stored / "checkpoint.pt", "--attr-weights", "oracle") == read(
        stored / "oracle.de"
    )
    flags = ["--exact", "--attr-weights", "oracle", "--references", stored / "test.de"]
    assert control("translate", stored / "model", stored / "test.en", *flags) == read(stored / "oracle.de")


def test_a_newer_version_is_refused_by_name(tmp_path):
    stored = shutil.copytree(VERSIONS[-1], tmp_path / "copy")
    for path in (stored / "data/manifest.json", stored / "model/config.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": 99}))
    state = read_checkpoint(stored / "checkpoint.pt")
    state["task_state"]["control_version"] = 99
    torch.save(state, stored / "checkpoint.pt")
    for command, name in [
        (["info", stored / "model"], "config.json"),
        (
            ["retrofit", stored / "plain.pt", "--data", stored / "data", "--out", tmp_path / "out"],
            "manifest.json",
        ),
        (["export", stored / "checkpoint.pt", "--out", tmp_path / "out"], "checkpoint"),
    ]:
        with pytest.raises(SystemExit, match=f"{name} has format version 99, and this release reads up to 1"):
            control(*command)
