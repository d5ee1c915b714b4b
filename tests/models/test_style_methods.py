"""The control variants, on the Transformer and on the LSTM."""

import numpy as np
import pytest
import torch
from helpers import (
    PLUGIN,
    TINY,
    TINY_LSTM,
    build,
    control,
    fairseq,
    generate,
    hypotheses,
    read,
    train,
    wordy_share,
)

from fairseq_control import InputError, Translator
from fairseq_control.controls.values import controls_from_values
from fairseq_control.training.datasets.controlled import ControlledDataset

ARCHS = {"tag_transformer_small": TINY, "tag_lstm": TINY_LSTM}
METHODS = ["tag_src", "tag_src_block", "tag_src_tgt", "add"]
REWRITES_ONLY = ["--train-subset", "transfer_train", "--attrs", "wording"]


def untrained(data, arch, method):
    """A model, a padded batch of uneven sentences, and the controls for each style."""
    torch.manual_seed(0)
    task, model, _ = build(
        data, "--arch", arch, "--control-method", method, "--attrs", "wording", shape=ARCHS[arch]
    )
    for parameter in model.encoder.control.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    dataset = task.dataset("train")
    inputs = ControlledDataset.collater(dataset, [dataset[i] for i in (0, 1, 2, 3, 9000, 11000)])["net_input"]
    del inputs["controls"]
    assert len(set(inputs["src_lengths"].tolist())) > 1
    return (
        model.eval(),
        inputs,
        [torch.from_numpy(controls_from_values(np.full((6, 1), x))) for x in (1.0, 2.0)],
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("arch", ARCHS)
def test_only_a_source_tag_reaches_the_encoders_states(style_data, arch, method):
    model, inputs, variants = untrained(style_data, arch, method)
    words = inputs["src_tokens"].size(1)
    states = [model.encoder(inputs["src_tokens"], None, x)["encoder_out"][0][-words:] for x in variants]
    assert torch.equal(*states) == (method in ("tag_src_block", "add"))
    first, second = (model(**inputs, controls=controls)[0] for controls in variants)
    assert not torch.allclose(first, second, atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("arch", ARCHS)
def test_steps_padding_and_tags_change_nothing_in_the_output(style_data, arch, method):
    model, inputs, (controls, _) = untrained(style_data, arch, method)
    logits, extra = model(**inputs, controls=controls)
    source, previous = inputs["src_tokens"], inputs["prev_output_tokens"]
    assert logits.shape == (*previous.shape, len(model.decoder.dictionary))
    assert extra["attn"][0].shape == (*previous.shape, source.size(1))

    encoded, state = model.encoder(source, None, controls), {}
    steps = [model.decoder(previous[:, :n], encoded, state)[0] for n in range(1, 6)]
    torch.testing.assert_close(torch.cat(steps, 1), logits[:, :5], atol=1e-4, rtol=0)

    unpadded = source[-1:, -inputs["src_lengths"][-1] :]
    alone = model(unpadded, None, previous[-1:, :5], controls=controls[-1:])[0]
    torch.testing.assert_close(alone, logits[-1:, :5], atol=1e-4, rtol=0)


@pytest.mark.parametrize("arch", ARCHS)
def test_the_target_tag_reaches_the_decoder_by_itself(style_data, arch):
    model, inputs, variants = untrained(style_data, arch, "tag_src_tgt")
    encoded = model.encoder.encode(inputs["src_tokens"], variants[0])
    previous = inputs["prev_output_tokens"]
    first, second = (model.decoder(previous, model.encoder.steer(encoded, x))[0] for x in variants)
    assert not torch.allclose(first[:, 0], second[:, 0], atol=1e-3)


@pytest.mark.parametrize(
    ("arch", "method"),
    [("tag_transformer_small", "tag_src_block"), ("tag_lstm", "tag_src_tgt"), ("additive_lstm", "add")],
)
def test_a_model_learns_to_rewrite_and_its_export_agrees(style_data, style_corpus, tmp_path, arch, method):
    flags = ["--control-method", method, "--max-tokens", 512, "--lr", 2e-2]
    checkpoint = train(style_data, tmp_path, *REWRITES_ONLY, *flags, arch=arch, updates=150)
    control("export", checkpoint, "--out", tmp_path / "model")
    translator = Translator.load(tmp_path / "model", exact=True)
    plain, wordy = read(style_corpus / "test.plain"), read(style_corpus / "test.wordy")
    lengthened = translator.translate(plain, wording="wordy", beam=2)
    shortened = translator.translate(wordy, wording="plain", beam=2)
    assert wordy_share(lengthened) > 0.9
    assert wordy_share(shortened) < 0.1
    search = ["--gen-subset", "transfer_test", "--beam", 2, "--attr-weights", "wording=oracle"]
    assert generate(style_data, checkpoint, *search) == lengthened + shortened


def test_the_multi_task_model_rewrites_and_translates(style_model, style_corpus):
    translator = Translator.load(style_model, exact=True)
    plain, wordy = read(style_corpus / "test.plain"), read(style_corpus / "test.wordy")
    assert np.mean(np.equal(translator.translate(plain, wording="wordy"), wordy)) > 0.9
    assert np.mean(np.equal(translator.translate(wordy, wording="plain"), plain)) > 0.9
    english = read(style_corpus / "test.en")
    assert not set(translator.translate(english)) & set(english)
    with pytest.raises(InputError, match="choose from plain, wordy"):
        translator.translate(english, wording="formal")
    with pytest.raises(InputError, match="no annotator measures a style"):
        translator.translate(english, wording="oracle", references=plain)


def test_the_target_tag_is_in_no_output_score_or_length_limit(
    style_data, style_checkpoint, style_model, style_corpus
):
    flags = [style_data, *PLUGIN, "--path", style_checkpoint, "--attr-weights", "wording=plain"]
    lines = fairseq("generate", *flags, "--beam", 3, "--nbest", 3)
    ours = Translator.load(style_model, exact=True).nbest(
        read(style_corpus / "test.en"), 3, wording="plain", beam=3
    )
    assert [[x.text for x in found] for found in ours] == hypotheses(lines)
    for found in (lines, fairseq("generate", *flags, "--score-reference")):
        for (pieces, *_), (scores, *_) in zip(hypotheses(found, "H"), hypotheses(found, "P"), strict=True):
            assert len(scores.split()) == len(pieces.split()) + 1  # the end of the sentence
    cut = hypotheses(fairseq("generate", *flags, "--max-len-b", 3), "H")
    assert max(len(pieces.split()) for (pieces,) in cut) == 3


def test_a_style_oracle_needs_labels(style_data, style_checkpoint):
    with pytest.raises(InputError, match="no pair of test has a label"):
        generate(style_data, style_checkpoint, "--attr-weights", "wording=oracle")
