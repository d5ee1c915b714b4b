"""The controlled Transformer does what its flags say, and refuses those that would do nothing."""

import numpy as np
import pytest
import torch
from helpers import build, train

import fairseq_control.plugin  # noqa: F401
from fairseq_control import InputError
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.training.datasets.controlled import ControlledDataset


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
