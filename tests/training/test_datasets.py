"""Packing sentences into batches, and masking their attributes."""

import numpy as np
import pytest
from helpers import build
from hypothesis import given
from hypothesis import strategies as st

import fairseq_control.plugin  # noqa: F401
from fairseq_control.training.datasets.packed import pack_rows


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(1, 60)), min_size=1, max_size=80))
def test_packed_pairs_share_a_row_and_never_overlap(pairs):
    lengths = np.array(pairs)
    starts, (rows, width) = pack_rows(lengths)
    assert (np.c_[starts, starts + lengths - 1] // width == starts[:, :1] // width).all()
    for side in (0, 1):
        slots = [
            slot
            for start, n in zip(starts[:, side], lengths[:, side], strict=True)
            for slot in range(start, start + n)
        ]
        assert len(set(slots)) == len(slots)
        assert max(slots) < rows * width


def test_an_epoch_holds_every_sentence_once_within_the_token_limit(toy_data):
    dataset = build(toy_data)[0].dataset("train")
    batches = dataset.batch_by_size(dataset.ordered_indices(), max_tokens=500)
    assert sorted(np.concatenate(batches)) == list(range(len(dataset)))
    sizes = [dataset.dataset.sizes[batch].sum(0).max() for batch in batches]
    assert 470 < min(sizes[:-1]) <= max(sizes) <= 500


def test_masks_are_independent_and_fresh_each_epoch(toy_data):
    dataset = build(toy_data)[0].dataset("train")
    masks = []
    for epoch in (1, 2, 1):
        dataset.set_epoch(epoch)
        masks.append(dataset.masked_controls(np.arange(len(dataset)))[:, :, 0].isnan().numpy())
    assert masks[0].mean(0) == pytest.approx([0.2] * 3, abs=0.02)
    assert (masks[0][:, 0] & masks[0][:, 1]).mean() == pytest.approx(0.04, abs=0.01)
    assert (masks[0] & masks[1]).mean() == pytest.approx(0.04, abs=0.01)
    assert (masks[0] == masks[2]).all()


def test_a_neutral_share_masks_all_attributes_at_once(toy_data):
    dataset = build(toy_data, "--neutral-share", 0.3, "--attr-mask-rate", 0)[0].dataset("train")
    assert dataset.masked.all(1).mean() == dataset.masked.any(1).mean() == pytest.approx(0.3, abs=0.02)


def test_loader_processes_see_each_epochs_masks(toy_data):
    task = build(toy_data, "--criterion", "label_smoothed_cross_entropy")[0]
    masks = []
    for epoch in (1, 2):
        batches = task.get_batch_iterator(
            task.dataset("train"), max_tokens=20_000, num_workers=1, epoch=epoch
        )
        rows = {
            row: value.isnan().item()
            for batch in batches.next_epoch_itr()
            for row, value in zip(batch["id"].tolist(), batch["net_input"]["controls"][:, 0, 0], strict=True)
        }
        masks.append(rows)
    assert masks[0] != masks[1]
