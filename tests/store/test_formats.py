"""What users have stored still opens, and translates as it did. Never change the files in `formats`."""

import json
import shutil

import pytest
import torch
from helpers import ROOT, control, generate, read

from data_prep.common.manifest import Manifest
from fairseq_control.models.checkpoint import Provenance
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.model_folder import StoredModel

SAMPLES = ROOT / "tests/formats"
VERSIONS = sorted(path.parent for path in SAMPLES.glob("*/data"))  # those with a sample of every format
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


def test_a_model_folder_of_version_2(tmp_path):
    """Its dials have switches that change what a request means, and that version 1 lacks."""
    folder = SAMPLES / "2/retrofitted"
    found = control("translate", folder, SAMPLES / "1/test.en", "--exact", *REQUEST)
    assert found == read(SAMPLES / "2/retrofitted.de") != read(SAMPLES / "1/retrofitted.de")
    for version in (1, 2):
        StoredModel.open(SAMPLES / f"{version}/retrofitted").config.save(tmp_path)
        assert json.loads((tmp_path / "config.json").read_bytes())["version"] == version


def test_tokens_and_bpe_codes_in_version_3(tmp_path):
    pytest.importorskip("sacremoses")
    stored = SAMPLES / "3/tokens"
    expected = read(stored / "model.de")
    joined = ["--post-process", "--tokenizer", "moses", "-s", "en", "-t", "de"]
    assert generate(stored / "data", stored / "checkpoint.pt", *joined, *REQUEST) == expected
    control("export", stored / "checkpoint.pt", "--out", tmp_path / "model")
    for model in (stored / "model", tmp_path / "model"):
        assert control("translate", model, stored / "test.en", "--exact", *REQUEST) == expected
    assert control("translate", stored / "model", stored / "test.en", "--exact") != expected


@pytest.mark.parametrize(("sample", "version"), [("1", 1), ("3/tokens", 3)])
def test_the_oldest_possible_version_is_written(tmp_path, sample, version):
    stored = shutil.copytree(SAMPLES / sample, tmp_path / "copy")
    Manifest.load(stored / "data").save(stored / "data")
    StoredModel.open(stored / "model").config.save(stored / "model")
    for name in ("data/manifest.json", "model/config.json"):
        assert json.loads((stored / name).read_bytes())["version"] == version
    provenance = Provenance.from_state(read_checkpoint(stored / "checkpoint.pt")["task_state"])
    assert provenance.state()["control_version"] == version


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
        with pytest.raises(SystemExit, match=f"{name} has format version 99, and this release reads up to"):
            control(*command)
