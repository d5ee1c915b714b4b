"""Reading safetensors and torch files without torch."""

import argparse
import zipfile

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import save_file

from data_prep.common.errors import InputError
from fairseq_control.store.tensors import open_tensors

WRITERS = {
    "safetensors": lambda state, path: save_file({k: x.contiguous().clone() for k, x in state.items()}, path),
    "zip": torch.save,
    "legacy": lambda state, path: torch.save(state, path, _use_new_zipfile_serialization=False),
}


def some_tensors():
    matrix = torch.randn(5, 7, generator=torch.Generator().manual_seed(1))
    return {
        "half": matrix.half(),
        "matrix": matrix,
        "tied": matrix,
        "slice": matrix[1:4, 2:6].T,
        "bfloat16": matrix.bfloat16().T,
        "scalar": torch.tensor(3),
        "empty": torch.zeros(0, 4),
        "parameter": torch.nn.Parameter(matrix + 1),
    }


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, tensor in expected.items():
        assert found[name].flags.c_contiguous and found[name].flags.aligned
        np.testing.assert_array_equal(found[name], tensor.detach().float().numpy(), strict=True)


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_and_its_shards_give_torchs_values(kind, tmp_path):
    items = list(some_tensors().items())
    WRITERS[kind](dict(items[:4]), tmp_path / "1")
    WRITERS[kind](dict(items[4:]), tmp_path / "2")
    found = open_tensors([tmp_path / "1", tmp_path / "2"])
    assert_same(found, dict(items))
    if kind != "legacy":  # whose tensors need not be aligned
        assert np.shares_memory(found["matrix"], found["matrix"])


def test_a_compressed_archive(tmp_path):
    torch.save(some_tensors(), tmp_path / "plain")
    with zipfile.ZipFile(tmp_path / "plain") as plain, zipfile.ZipFile(tmp_path / "packed", "w") as packed:
        for name in plain.namelist():
            packed.writestr(name, plain.read(name), zipfile.ZIP_DEFLATED)
    assert_same(open_tensors([tmp_path / "packed"]), some_tensors())


@pytest.mark.parametrize("kind", ["zip", "legacy"])
def test_a_checkpoint_gives_its_model_and_runs_nothing(kind, tmp_path):
    class Opens:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    model = torch.nn.Linear(3, 2).state_dict()
    others = [Opens(), argparse.Namespace(a=1), np.arange(3), {1}, torch.zeros(2, dtype=torch.uint8)]
    WRITERS[kind]({"cfg": others, "model": model}, tmp_path / "checkpoint.pt")
    assert_same(open_tensors([tmp_path / "checkpoint.pt"]), model)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=30)
@given(share=st.floats(0, 0.999))
def test_a_file_cut_anywhere_is_named(kind, share, tmp_path_factory):
    path = tmp_path_factory.mktemp("cut") / "weights"
    WRITERS[kind](some_tensors(), path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="weights is damaged or cut short"):
        open_tensors([path])


def test_other_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*missing"):
        open_tensors([tmp_path / "missing"])
    (tmp_path / "pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match="git lfs pull"):
        open_tensors([tmp_path / "pointer"])
    torch.save({"epoch": 1}, tmp_path / "other")
    with pytest.raises(InputError, match="no tensors"):
        open_tensors([tmp_path / "other"])
