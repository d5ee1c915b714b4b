"""`average` gives the mean of one run's checkpoints, and refuses anything else."""

import shutil

import pytest
import torch
from helpers import ROOT, Payload, control, generate, read, weights

from fairseq_control.patches.safe_loading import read_checkpoint

SAMPLE = ROOT / "tests/formats/1"
CHECKPOINT = SAMPLE / "checkpoint.pt"


def changed(path, change, updates=0):
    """A copy of the sample with each matrix changed, as if from more updates."""
    state = read_checkpoint(CHECKPOINT)
    state["model"] = {name: change(x) if x.dim() > 1 else x for name, x in state["model"].items()}
    state["optimizer_history"][-1]["num_updates"] += updates
    torch.save(state, path)
    return path


def test_the_mean_counts_copies_once_and_translates(tmp_path):
    inputs = [changed(tmp_path / "a.pt", lambda x: x * 1.5, 7), changed(tmp_path / "b.pt", lambda x: x * 0.5)]
    control(
        "average",
        inputs[1],
        *inputs,
        shutil.copy(inputs[1], tmp_path / "c.pt"),
        "--out",
        tmp_path / "mean.pt",
    )
    torch.testing.assert_close(weights(tmp_path / "mean.pt"), weights(CHECKPOINT))
    histories = [read_checkpoint(x)["optimizer_history"] for x in (tmp_path / "mean.pt", inputs[0])]
    assert histories[0][-1]["num_updates"] == histories[1][-1]["num_updates"]
    found = generate(SAMPLE / "data", tmp_path / "mean.pt", "--attr-weights", "oracle")
    assert found == read(SAMPLE / "oracle.de")
    with pytest.raises(SystemExit, match="already exists"):
        control("average", CHECKPOINT, "--out", tmp_path / "mean.pt")


def test_what_is_not_of_the_same_run_is_refused(tmp_path):
    torch.manual_seed(0)
    torch.save({"model": Payload(tmp_path / "ran")}, tmp_path / "code.pt")
    for other, message in [
        (SAMPLE / "plain.pt", "they differ in"),
        (changed(tmp_path / "cut.pt", lambda x: x[1:]), "differ in the weight"),
        (changed(tmp_path / "seed.pt", torch.randn_like), "weights are unrelated"),
        (
            changed(tmp_path / "nan.pt", lambda x: x * torch.nan),
            "nan.pt is damaged, or its training diverged",
        ),
        (tmp_path / "code.pt", "unsafe to load"),
    ]:
        with pytest.raises(SystemExit, match=message):
            control("average", CHECKPOINT, other, "--out", tmp_path / "mean.pt")
    assert not (tmp_path / "mean.pt").exists() and not (tmp_path / "ran").exists()
