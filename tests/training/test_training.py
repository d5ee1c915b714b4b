"""The fast path of training gives the results of the plain one."""

from unittest import mock

import pytest
import torch
import torch.nn.functional as F
from helpers import build

import fairseq_control.plugin  # noqa: F401
from fairseq_control.models.dropout import FastDropout
from fairseq_control.training import hardware, loss
from fairseq_control.training.datasets.controlled import ControlledDataset
from fairseq_control.training.datasets.packed import PackedDataset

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


def test_dropout_drops_its_share_afresh_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = FastDropout(0.3), torch.ones(400, 500)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.09, abs=0.01)
    assert dropout.eval()(ones) is ones
