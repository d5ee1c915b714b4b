"""Fused Adam, Muon and the plateau schedule, in one run and across a resume."""

from unittest import mock

import pytest
import torch
from helpers import PLUGIN, TINY, fairseq, train

import fairseq_control.plugin  # noqa: F401
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.training.optimisers.adam import Adam, FusedAdam
from fairseq_control.training.optimisers.muon import orthogonalise


def test_fused_adam_equals_fairseqs_and_takes_over_its_state():
    torch.manual_seed(0)
    plain, fused = (torch.ones(5, 3, requires_grad=True) for _ in range(2))
    optimisers = [Adam([p], lr=0.1, betas=(0.9, 0.98), eps=1e-3, weight_decay=0.1) for p in (plain, fused)]
    for step in range(6):
        if step == 2:
            state, optimisers[1] = optimisers[1].state_dict(), FusedAdam([fused])
            optimisers[1].load_state_dict(state)
        plain.grad = fused.grad = torch.randn(5, 3) * 0.01
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(fused, plain)


def test_adam_is_fused_under_its_usual_flag(toy_data, tmp_path):
    with mock.patch.object(FusedAdam, "step", autospec=True, side_effect=FusedAdam.step) as step:
        train(toy_data, tmp_path, "--optimizer", "adam")
    assert step.call_count == 2


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(
        orthogonalise(torch.randn(3, 16, 40) * torch.linspace(1, 20, 16)[:, None]).float()
    )
    assert values.min() > 0.6
    assert values.max() < 1.25


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_a_resumed_run_ends_with_the_same_weights(toy_data, tmp_path, optimiser):
    # Two updates in the first epoch, a stop in the middle of the second, and on into the third.
    flags = ["--optimizer", optimiser, "--dropout", 0.1, "--train-subset", "valid", "--max-tokens", 1200]
    whole = train(toy_data, tmp_path / "whole", *flags, updates=6)
    train(toy_data, tmp_path / "parts", *flags, updates=3)
    parts = train(toy_data, tmp_path / "parts", *flags, updates=6)
    first, second = (read_checkpoint(path) for path in (whole, parts))
    assert first["extra_state"]["train_iterator"]["epoch"] > 2
    for name, weight in first["model"].items():
        if "_float_tensor" not in name:
            torch.testing.assert_close(second["model"][name], weight, rtol=0, atol=1e-6)


def test_the_rate_falls_after_checkpoints_without_gain_and_survives_a_resume(toy_data, tmp_path):
    """The loss falls, so the first checkpoint stays the best of those that maximise it."""
    flags = ["--lr-scheduler", "checkpoint_plateau", "--lr-patience", 2, "--lr-shrink", 0.5]
    flags += ["--optimizer", "adam", "--lr", 1e-3, "--criterion", "controlled_cross_entropy"]
    flags += ["--arch", "additive_transformer_small", *TINY, "--max-tokens", 1024]
    flags += ["--save-dir", tmp_path, "--save-interval-updates", 2]
    for updates, rate in ((6, 1e-3), (8, 5e-4), (12, 2.5e-4)):
        fairseq(
            "train", toy_data, *PLUGIN, *flags, "--maximize-best-checkpoint-metric", "--max-update", updates
        )
        state = read_checkpoint(tmp_path / "checkpoint_last.pt")
        assert state["last_optimizer_state"]["param_groups"][0]["lr"] == rate
