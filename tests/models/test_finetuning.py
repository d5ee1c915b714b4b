"""A plain fairseq Transformer gains dials."""

import pytest
import torch
from helpers import PLUGIN, build, control, fairseq, generate, read, register_share, train, write

from fairseq_control import InputError, Translator
from fairseq_control.patches.safe_loading import read_checkpoint


@pytest.fixture
def plain(plain_checkpoint):
    return plain_checkpoint


def test_fine_tuning_learns_a_dial_and_keeps_frozen_weights_bit_for_bit(
    toy_data, toy_corpus, plain, tmp_path
):
    checkpoint = train(
        toy_data, tmp_path, "--pretrained-checkpoint", plain, "--weight-decay", 0.01, updates=100
    )
    before, after = (read_checkpoint(path)["model"] for path in (plain, checkpoint))
    changed = {
        name.rsplit(".", name.count(".") - 2)[0]
        for name in before
        if "_float_tensor" not in name and not torch.equal(before[name], after[name])
    }
    assert changed == {"decoder.layers.1", "decoder.layers.2"}

    sources = read(toy_corpus / "test.en")
    for level in ("polite", "informal"):
        outputs = generate(toy_data, checkpoint, "--attr-weights", f"politeness={level}")
        assert register_share(level, sources, outputs) > 0.85


def test_no_backward_pass_runs_through_frozen_layers(toy_data, plain):
    task, model, criterion = build(toy_data, "--pretrained-checkpoint", plain)
    needs_gradient = []
    for layer in (*model.encoder.layers, *model.decoder.layers):
        layer.fc2.register_forward_hook(lambda _, __, output: needs_gradient.append(output.requires_grad))
    dataset = task.dataset("train")
    criterion(model, dataset.collater([dataset[0]]))
    assert needs_gradient == [False, False, True, True]


@pytest.mark.parametrize("reinit", [False, True])
def test_layers_are_kept_or_started_afresh(toy_data, plain, reinit):
    flags = ["--pretrained-checkpoint", plain, "--finetune-layers", 1, *(["--reinit-layers"] * reinit)]
    weights, original = build(toy_data, *flags)[1].state_dict(), read_checkpoint(plain)["model"]
    kept = [
        torch.equal(weights[n], original[n]) for n in (f"decoder.layers.{i}.fc1.weight" for i in range(3))
    ]
    assert kept == [True, True, not reinit]


def test_a_plain_model_translates_but_takes_no_request(toy_data, toy_corpus, plain, tmp_path):
    control("export", plain, "--data", toy_data, "--out", tmp_path / "model")
    assert Translator.load(tmp_path / "model", exact=True).translate(
        read(toy_corpus / "test.en")
    ) == generate(toy_data, plain)
    with pytest.raises(InputError, match="unknown attribute 'length'; this model has: none"):
        fairseq("generate", toy_data, *PLUGIN, "--path", plain, "--attr-weights", "length=0.9")


def test_a_controlled_checkpoint_is_not_taken_for_a_plain_one(toy_data, toy_checkpoint):
    with pytest.raises(InputError, match="has dials already"):
        build(toy_data, "--pretrained-checkpoint", toy_checkpoint)


def test_going_on_with_other_data_keeps_the_dials_calibrated(toy_corpus, toy_checkpoint, toy_model, tmp_path):
    pairs = sorted(
        zip(read(toy_corpus / "train.en"), read(toy_corpus / "train.de"), strict=True),
        key=lambda x: len(x[1]),
    )
    for lang, lines in zip(("en", "de"), zip(*pairs[:500], strict=True), strict=True):
        write(tmp_path / f"short.{lang}", lines)
    flags = ["--train", tmp_path / "short", "--valid", tmp_path / "short", "--aligner", "builtin"]
    flags += ["--workers", 1, "--subword-model", toy_model / "sentencepiece.model"]
    control("prepare", "-s", "en", "-t", "de", *flags, "--out", tmp_path / "data")
    flags = ["--finetune-from-model", toy_checkpoint, "--lr", 1e-9]
    control(
        "export", train(tmp_path / "data", tmp_path / "tuned", *flags, updates=1), "--out", tmp_path / "model"
    )
    english = read(toy_corpus / "test.en")[:30]
    before, after = (
        Translator.load(x, exact=True).translate(english, length=0.9) for x in (toy_model, tmp_path / "model")
    )
    assert before == after
    with pytest.raises(InputError, match=r"--vector-lr-scale 10\.0, and these flags give 1"):
        train(tmp_path / "data", tmp_path / "other", *flags, "--vector-lr-scale", 1)
