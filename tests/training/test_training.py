"""The fast path gives the plain path's results, and training can be repeated."""

from unittest import mock

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import PLUGIN, TINY, build, fairseq, train
from hypothesis import given
from hypothesis import strategies as st

import fairseq_control.plugin  # noqa: F401
from fairseq_control import InputError
from fairseq_control.store.checkpoint import read_checkpoint
from fairseq_control.training import hardware, loss
from fairseq_control.training.datasets.controlled import ControlledDataset
from fairseq_control.training.datasets.packed import PackedDataset, pack_rows
from fairseq_control.training.dropout import FastDropout
from fairseq_control.training.optimisers.adam import Adam, FusedAdam
from fairseq_control.training.optimisers.muon import orthogonalise

VARIANTS = [
    [],
    ["--control-layers", 1],
    ["--vector-per-layer", "--encoder-learned-pos", "--decoder-learned-pos", "--layernorm-embedding"],
    ["--vector-form", "paper", "--continuous-attrs", "politeness", "--arch", "additive_transformer"],
    ["--control-method", "prefix"],
    ["--control-method", "tag_mask", "--activation-fn", "gelu"],
    ["--control-method", "tag_src_block"],
    ["--control-method", "tag_src_tgt"],
    ["--attrs", "none"],
]


def gradients(model, criterion, batch):
    model.zero_grad()
    value, _, log = criterion(model, batch)
    value.backward()
    return value.item(), float(log["nll_loss"]), torch.cat([p.grad.flatten() for p in model.parameters()])


@pytest.mark.parametrize("flags", VARIANTS, ids=lambda flags: " ".join(map(str, flags)))
def test_a_packed_batch_gives_the_padded_loss_and_gradients(toy_data, flags):
    task, model, criterion = build(toy_data, *flags)
    for parameter in model.encoder.control.parameters():
        torch.nn.init.normal_(parameter, std=0.05)
    dataset = task.dataset("train")
    assert isinstance(dataset, PackedDataset)
    samples = [dataset[i] for i in range(37)]

    *fast, fast_gradients = gradients(model, criterion, dataset.collater(samples))
    *plain, plain_gradients = gradients(model, criterion, ControlledDataset.collater(dataset, samples))
    assert fast == pytest.approx(plain, rel=1e-5)
    assert (fast_gradients - plain_gradients).norm() < 1e-4 * plain_gradients.norm()


def test_checkpointed_activations_give_the_same_gradients(toy_data):
    found = []
    for flags in ([], ["--checkpoint-activations"]):
        torch.manual_seed(0)
        task, model, criterion = build(toy_data, "--dropout", 0.1, *flags)
        dataset = task.dataset("train")
        found.append(gradients(model, criterion, dataset.collater([dataset[0], dataset[1]]))[2])
    torch.testing.assert_close(*found)


def test_bfloat16_gradients_are_close_to_float32(toy_data):
    task, model, criterion = build(toy_data)
    dataset = task.dataset("train")
    batch = dataset.collater([dataset[i] for i in range(37)])
    exact, _, exact_gradients = gradients(model, criterion, batch)
    with torch.autocast("cpu", torch.bfloat16):
        value = criterion(model, batch)[0]
    model.zero_grad()
    value.backward()
    rounded = torch.cat([p.grad.flatten() for p in model.parameters()])
    assert value.item() == pytest.approx(exact, rel=0.01)
    assert 0 < (rounded - exact_gradients).norm() < 0.03 * exact_gradients.norm()


@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_chosen_only_where_the_cpu_has_it(native):
    with (
        mock.patch("torch.cpu._is_avx512_bf16_supported", return_value=native),
        mock.patch("torch.ops.mkldnn._is_mkldnn_bf16_supported", return_value=True),  # true of emulation too
    ):
        assert hardware.has_fast_bfloat16.__wrapped__(torch.device("cpu")) == native


@pytest.mark.parametrize("eps", [0, 0.1])
def test_the_chunked_loss_equals_torchs(eps):
    torch.manual_seed(0)
    features, weight = torch.randn(700, 8, requires_grad=True), torch.randn(50, 8, requires_grad=True)
    target = torch.randint(50, (700,))
    with mock.patch.dict(loss.CHUNK_LOGITS, cpu=1):
        ours, nll = loss.linear_cross_entropy(features, weight, target, eps)
    theirs = F.cross_entropy(features @ weight.T, target, reduction="sum", label_smoothing=eps * 50 / 49)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(nll, F.cross_entropy(features @ weight.T, target, reduction="sum"))
    inputs = (features, weight)
    torch.testing.assert_close(
        torch.autograd.grad(2 * ours, inputs), torch.autograd.grad(2 * theirs, inputs), atol=1e-3, rtol=1e-4
    )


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


def test_dropout_drops_its_share_afresh_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = FastDropout(0.3), torch.ones(400, 500)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.09, abs=0.01)
    assert dropout.eval()(ones) is ones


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


def test_shape_flags_arrive_and_the_default_is_transformer_base(toy_data):
    model = build(toy_data, "--arch", "additive_transformer", "--encoder-attention-heads", 2)[1]
    assert (len(model.encoder.layers), len(model.decoder.layers)) == (1, 2)
    assert model.encoder.layers[0].fc1.weight.shape == (128, 64)
    assert model.encoder.layers[0].self_attn.num_heads == 2
    base = build(toy_data, "--arch", "additive_transformer", shape=[])[1]
    assert (len(base.decoder.layers), base.decoder.layers[0].fc1.weight.shape) == (6, (2048, 512))


def test_add2_leaves_the_first_layers_untouched(toy_data):
    task, model, _ = build(toy_data, "--decoder-layers", 3, "--control-layers", 2)
    dataset = task.dataset("train")
    inputs = ControlledDataset.collater(dataset, [dataset[i] for i in range(8)])["net_input"]
    before = model(**inputs)[1]["inner_states"]
    for parameter in model.encoder.control.parameters():
        torch.nn.init.normal_(parameter)
    after = model(**inputs)[1]["inner_states"]
    assert [torch.equal(a, b) for a, b in zip(before, after, strict=True)] == [True, True, False, False]


def test_the_papers_form_is_the_papers_sum(toy_data):
    method = build(toy_data, "--vector-form", "paper", "--continuous-attrs", "politeness")[1].encoder.control
    for parameter in method.parameters():
        torch.nn.init.normal_(parameter)
    length, politeness, order = (
        method.vectors[name].flatten() for name in ("length", "politeness", "monotonicity")
    )
    nan = float("nan")
    controls = torch.tensor([[[0.9, 1], [1.5, 1], [0.02, 1]], [[nan, 1], [nan, 1], [nan, 1]]])
    shift = method.shifts(controls)[0]
    torch.testing.assert_close(shift[0], 0.9 * length + 1.5 * politeness + 0.12 * order)
    assert not shift[1].any()


def test_only_tag_inv_shuffles_and_only_plain_tags_are_never_masked(toy_data):
    for method, shuffles, masks in [
        ("tag", False, False),
        ("tag_mask", False, True),
        ("tag_inv", True, True),
    ]:
        task, model, _ = build(toy_data, "--control-method", method)
        controls = task.dataset("train").masked_controls(np.arange(50))
        tags = model.encoder.control
        assert controls.isnan().any() == masks
        assert torch.equal(tags.train().embed(controls), tags.eval().embed(controls)) != shuffles


def test_options_that_need_padding_still_train_and_validate_with_bleu(toy_data, tmp_path):
    flags = ["--quant-noise-pq", 0.1, "--eval-bleu", "--eval-bleu-args", '{"beam": 1, "max_len_b": 5}']
    checkpoint = train(toy_data, tmp_path, *flags, "--best-checkpoint-metric", "bleu", validate=True)
    assert read_checkpoint(checkpoint)["extra_state"]["val_loss"] is not None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--attrs", "colour"], "unknown attribute 'colour'; choose from: length, politeness"),
        (["--control-layers", 3], "from 1 to the decoder's 2"),
        (["--control-method", "tag", "--control-layers", 1], "need --control-method add"),
        (["--continuous-attrs", "length"], "choose from: politeness"),
        (["--attr-weights", "length=0.9"], "takes its attributes from the data"),
        (["--bf16"], "use --precision bfloat16"),
        (["--reinit-layers"], "need --pretrained-checkpoint"),
        (["-s", "de", "-t", "en"], "describe translations from en to de"),
    ],
)
def test_flags_that_would_do_nothing_are_refused(toy_data, flags, message):
    with pytest.raises(InputError, match=message):
        build(toy_data, *flags)


def test_the_rate_falls_after_checkpoints_without_gain_and_survives_a_resume(toy_data, tmp_path):
    """The loss falls, so the first checkpoint stays the best of those that maximise it."""
    flags = ["--lr-scheduler", "checkpoint_plateau", "--lr-patience", 2, "--lr-shrink", 0.5]
    flags += [
        "--optimizer",
        "adam",
        "--lr",
        1e-3,
        "--criterion",
        "controlled_cross_entropy",
        "--max-tokens",
        1024,
    ]
    flags += [
        "--arch",
        "additive_transformer_small",
        *TINY,
        "--save-dir",
        tmp_path,
        "--save-interval-updates",
        2,
    ]
    for updates, rate in ((6, 1e-3), (8, 5e-4), (12, 2.5e-4)):
        fairseq(
            "train", toy_data, *PLUGIN, *flags, "--maximize-best-checkpoint-metric", "--max-update", updates
        )
        state = read_checkpoint(tmp_path / "checkpoint_last.pt")
        assert state["last_optimizer_state"]["param_groups"][0]["lr"] == rate
