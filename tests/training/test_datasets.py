"""Packing sentences into batches, and masking their attributes."""

from unittest import mock

import numpy as np
import pytest
from fairseq.tasks.translation import TranslationTask
from helpers import build
from hypothesis import given
from hypothesis import strategies as st

import fairseq_control.plugin  # noqa: F401
from data_prep.common.errors import InputError
from fairseq_control.controls.encoding import vector_weights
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


def test_levels_train_at_the_training_strength_and_numbers_as_ever(toy_data):
    def weights(*flags):
        task, model = build(toy_data, "--attr-mask-rate", 0, *flags)[:2]
        controls = task.dataset("train").masked_controls(np.arange(50)).numpy()
        return dict(
            zip(model.dials.names, vector_weights(model.dials, "standardised", controls), strict=True)
        )

    usual, weak = weights(), weights("--training-strength", 0.5)
    assert usual["politeness"].any()
    assert (weak["politeness"] == usual["politeness"] / 2).all()
    assert (weak["length"] == usual["length"]).all()


@pytest.mark.parametrize("flags", [[0], [0.5, "--control-method", "tag_inv"], [0.5, "--attrs", "length"]])
def test_a_training_strength_that_cannot_work_is_refused(toy_data, flags):
    with pytest.raises(InputError, match="--training-strength"):
        build(toy_data, "--training-strength", *flags)


def test_a_neutral_finish_masks_most_sentences_of_the_last_updates(toy_data):
    task, model = build(toy_data, "--neutral-finish", 0.25, "--max-update", 8, "--attr-mask-rate", 0)[:2]
    batch = task.dataset("train").collater([task.dataset("train")[row] for row in range(50)])
    with mock.patch.object(TranslationTask, "train_step") as step, mock.patch(f"{task.__module__}.fuse_adam"):
        for done in (5, 6):
            task.train_step(batch, model, None, None, update_num=done)
    controls = [call.args[0]["net_input"]["controls"] for call in step.call_args_list]
    assert [int(x[:, :, 0].isnan().all(1).sum()) for x in controls] == [0, 30]


@pytest.mark.parametrize("flags", [[], ["--max-update", 8, "--attrs", "none"]])
def test_a_neutral_finish_that_cannot_work_is_refused(toy_data, flags):
    with pytest.raises(InputError, match="--neutral-finish"):
        build(toy_data, "--neutral-finish", 0.25, *flags)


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
