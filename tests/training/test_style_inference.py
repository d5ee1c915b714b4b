"""Online style inference and online target inference."""

import re
from unittest import mock

import numpy as np
import pytest
import torch
from helpers import (
    PLUGIN,
    ROOT,
    SGD,
    STYLE_TAGS,
    TINY,
    TINY_LSTM,
    build,
    control,
    prepare_styles,
    read,
    run,
    train,
    weights,
    wordy_share,
    write,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.prepare.styles import FIRST, SECOND
from fairseq_control import InputError, Translator
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.training.criterions import target_inference
from fairseq_control.training.criterions.cross_entropy import ControlledCrossEntropy
from fairseq_control.training.datasets.controlled import ControlledDataset
from fairseq_control.training.styles import collapse
from fairseq_control.training.styles.probing import style_controls, style_evidence
from fairseq_control.training.styles.rule import Evidence

OSI, OTI = ["--criterion", "online_style_inference"], ["--criterion", "online_target_inference"]
WORKED = [[1, 2, 2, 1], [0, -2, -2, 0], [4, 0, 0, 0], [0.1, -0.1, 0.1, -0.1]]


def evidence(rows):
    return Evidence.of(np.concatenate(rows), np.array([len(row) for row in rows]))


def labels(rows, sign_guards=False):
    names = {FIRST: "informal", SECOND: "formal"}
    return [names.get(value, "unknown") for value in evidence(rows).styles(sign_guards)]


def test_the_worked_batch():
    assert evidence(WORKED).threshold == pytest.approx(0.9)
    assert labels(WORKED) == ["formal", "informal", "formal", "unknown"]
    assert labels(WORKED, sign_guards=True) == ["formal", "unknown", "unknown", "unknown"]


@pytest.mark.parametrize(
    ("row", "unguarded", "guarded"),
    [
        ([-3, -3, -3, 0], "informal", "informal"),
        ([9, 0.1, 0.1, 0.1], "formal", "unknown"),  # all in the first token
        ([3, 3, 3, 3, 3, -0.1], "formal", "formal"),
        ([3, 3, 3, 3, 3, -3], "formal", "unknown"),  # one token is against it
    ],
)
def test_each_sign_guard(row, unguarded, guarded):
    rows = [row, [0.0] * 20]
    assert (labels(rows)[0], labels(rows, sign_guards=True)[0]) == (unguarded, guarded)


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=6), min_size=2, max_size=8))
def test_the_rule_is_symmetric_and_free_of_scale_and_batching(rows):
    styles = evidence(rows).styles(False)
    np.testing.assert_array_equal(evidence([[-4 * d for d in row] for row in rows]).styles(False), 3 - styles)
    np.testing.assert_array_equal(
        Evidence.joined([evidence(rows[:1]), evidence(rows[1:])]).styles(False), styles
    )


@pytest.mark.parametrize(
    ("arch", "method", "passes"),
    [
        ("additive_transformer_small", "add", 1),
        ("additive_transformer_small", "tag_src_tgt", 2),
        ("additive_lstm", "add", 1),
        ("additive_lstm", "tag_src", 2),
    ],
)
def test_evidence_is_the_difference_of_two_plain_passes(style_data, arch, method, passes):
    flags = ["--arch", arch, "--control-method", method, "--dropout", 0.5]
    task, model, _ = build(style_data, *flags, shape=TINY_LSTM if arch.endswith("lstm") else TINY)
    for parameter in model.encoder.control.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    dataset = task.dataset("train")
    pairs = [dataset[i] for i in range(5)]
    calls = []
    encoder = model.encoder.lstm if arch.endswith("lstm") else model.encoder.layers[0]
    encoder.register_forward_hook(lambda *_: calls.append(1))
    found = style_evidence(model, [x["source"] for x in pairs], [x["target"] for x in pairs])
    assert len(calls) == passes
    assert model.training

    model.eval()
    for row, pair in enumerate(pairs):
        inputs = ControlledDataset.collater(dataset, [pair])["net_input"]
        first, second = (
            model(**inputs | {"controls": style_controls(model, np.array([x]))})[0][0].log_softmax(1)
            for x in (FIRST, SECOND)
        )
        d = (second - first).gather(1, pair["target"][:, None])[:-1].detach()
        expected = (len(d), d.sum().item(), d.abs().sum().item())
        assert (found.tokens[row], found.total[row], found.magnitude[row]) == pytest.approx(
            expected, abs=1e-3
        )


def fine_tuning(data, checkpoint, *flags):
    task, model, criterion = build(data, *STYLE_TAGS, *flags)
    model.load_state_dict(read_checkpoint(checkpoint)["model"])
    dataset = task.dataset("train")
    return model, criterion, dataset.collater([dataset[i] for i in dataset.ordered_indices()[:80]])


def gradient(model, loss):
    model.zero_grad()
    loss.backward()
    return torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def test_an_update_is_a_plain_one_on_the_inferred_labels(style_data, style_checkpoint):
    """Under autocast, whose cache of weights could cut the gradient after a pass without one."""
    model, criterion, batch = fine_tuning(style_data, style_checkpoint, *OSI)
    plain = ControlledCrossEntropy.forward
    with mock.patch.object(ControlledCrossEntropy, "forward", autospec=True, side_effect=plain) as seen:
        with torch.autocast("cpu", torch.bfloat16):
            loss, _, log = criterion(model, batch)
        labelled = seen.call_args.args[2]
    with torch.autocast("cpu", torch.bfloat16):
        expected = plain(criterion, model, labelled)[0]
    torch.testing.assert_close(gradient(model, loss), gradient(model, expected))

    before, after = (x["net_input"]["controls"][:, 0, 0] for x in (batch, labelled))
    given, masked = ~before.isnan(), criterion.task.dataset("train").masked[batch["id"], 0]
    assert given.any()
    assert torch.equal(after[given], before[given])
    assert after[masked].isnan().all()
    assert log["label_plain"] == (after[~given] == FIRST).sum() > 0
    assert log["label_wordy"] == (after[~given] == SECOND).sum() > 0
    assert log["label_unknown"] == after[~masked].isnan().sum()


def test_markers_label_nearly_every_sentence_rightly(style_data, style_checkpoint, style_model, style_corpus):
    model, criterion, batch = fine_tuning(style_data, style_checkpoint, *OSI, "--style-markers")
    symbols = np.array(criterion.task.vocabulary.target.symbols)
    assert "▁heute" in symbols[criterion.markers < 0] and "▁Tag" in symbols[criterion.markers > 0]
    assert not criterion.markers[symbols == "▁Tom"].any()
    log = criterion(model, batch)[2]
    assert log["label_plain"] + log["label_wordy"] > 2 * log["label_unknown"]

    files = style_corpus / "valid.en", style_corpus / "valid.de"
    found = control("infer-style", style_model, *files, "--style-markers", style_corpus / "train")
    for style, share in (("plain", 0), ("wordy", 1)):
        chosen = [line for line, label in zip(read(files[1]), found, strict=True) if label == style]
        assert len(chosen) > 60
        assert wordy_share(chosen) == pytest.approx(share, abs=0.05)


def test_target_inference_adds_the_loss_of_the_rewritten_references(style_data, style_checkpoint):
    model, criterion, batch = fine_tuning(style_data, style_checkpoint, *OTI)
    with mock.patch.object(target_inference, "batch_for", side_effect=target_inference.batch_for) as made:
        torch.manual_seed(0)
        loss = criterion(model, batch)[0]
    torch.manual_seed(0)
    _, sources, targets = made.call_args.args
    styles = np.where(torch.rand(len(sources)) < 0.5, FIRST, SECOND)
    texts = np.array([criterion.task.vocabulary.target.decode(target.tolist()) for target in targets])
    assert wordy_share(texts[styles == SECOND]) > wordy_share(texts[styles == FIRST]) + 0.3

    extra = target_inference.batch_for(model, sources, targets)
    extra["net_input"]["controls"] = style_controls(model, styles)
    base, rewritten = (ControlledCrossEntropy.forward(criterion, model, x)[0] for x in (batch, extra))
    torch.testing.assert_close(gradient(model, loss), gradient(model, 0.95 * base + 0.05 * rewritten))


def control_gap(checkpoint, corpus, folder):
    control("export", checkpoint, "--out", folder)
    translator, english = Translator.load(folder), read(corpus / "test.en")
    wordy, plain = (wordy_share(translator.translate(english, wording=x, beam=1)) for x in ("wordy", "plain"))
    return wordy - plain


@pytest.fixture
def wording_corpus(style_corpus, tmp_path):
    """The toy sentences with one word order, one form of the possessive, and no choice of register.

    Only the wording is left open. Given other open choices, a model that has barely learned the styles
    may mistake one of those for the style, and its own labels then confirm the mistake.
    """
    (folder := tmp_path / "corpus").mkdir()
    for endings in (("en", "de"), ("plain", "wordy")):
        pairs = zip(*(read(style_corpus / f"train.{ending}") for ending in endings), strict=True)
        kept = [x for x in pairs if re.match("(Ich|Wir|Du|Sie) .* von ", x[1]) and not x[0].startswith("You")]
        for name, split in {"test": kept[:200], "valid": kept[200:220], "train": kept[220:]}.items():
            for ending, lines in zip(endings, zip(*split, strict=True), strict=True):
                write(folder / f"{name}.{ending}", lines)
    return folder


def test_style_inference_teaches_translation_the_styles(wording_corpus, tmp_path, caplog):
    """With so few rewrites, the same updates under the plain loss leave the control weak."""
    prepare_styles(wording_corpus, data := tmp_path / "data")
    flags = [*STYLE_TAGS, "--transfer-share", 0.04]
    start = train(data, tmp_path / "start", *flags, updates=100)
    flags += ["--finetune-from-model", start, "--lr", 5e-3]
    without = train(data, tmp_path / "plain", *flags, updates=80)
    with caplog.at_level("INFO"):
        checkpoint = train(data, tmp_path, *flags, *OSI, updates=80, validate=True)
    assert all(key in caplog.text for key in ("tau", "label_plain", "label_wordy", "label_unknown"))
    gap = control_gap(checkpoint, wording_corpus, tmp_path / "after")
    assert gap > max(0.9, control_gap(without, wording_corpus, tmp_path / "without"))

    english, german = (["", *read(wording_corpus / f"test.{lang}")] for lang in ("en", "de"))
    files = write(tmp_path / "en", english), write(tmp_path / "de", german)
    first, *found = control("infer-style", tmp_path / "after", *files)
    assert first == "unknown"
    for style, share in (("plain", 0), ("wordy", 1)):
        chosen = [line for line, label in zip(german[1:], found, strict=True) if label == style]
        assert len(chosen) > 10
        assert wordy_share(chosen) == pytest.approx(share, abs=0.2)
    files = write(tmp_path / "en", english[::-1]), write(tmp_path / "de", german[::-1])
    assert control("infer-style", tmp_path / "after", *files)[-2::-1] == found


@pytest.mark.parametrize("criterion", [OSI, OTI])
@pytest.mark.parametrize("arch", ["tag_lstm", "additive_lstm", "additive_transformer_small"])
def test_both_criteria_train_each_architecture(style_data, tmp_path, arch, criterion):
    flags = ["--max-tokens", 128, "--precision", "bfloat16", "--transfer-share", 0.7]
    start = train(style_data, tmp_path / "start", *flags, arch=arch)
    tuned = train(style_data, tmp_path, *flags, *criterion, "--finetune-from-model", start, arch=arch)
    before, after = weights(start), weights(tuned)
    assert not [name for name in after if "version" not in name and torch.equal(before[name], after[name])]
    assert all(weight.isfinite().all() for weight in after.values())


def test_workers_update_freq_and_a_resume_give_the_same_updates(style_data, style_checkpoint, tmp_path):
    flags = [*STYLE_TAGS, *OSI, *SGD, "--finetune-from-model", style_checkpoint, "--max-tokens", 512]
    whole = train(style_data, tmp_path / "whole", *flags, "--update-freq", 2, updates=4)
    train(style_data, tmp_path / "resumed", *flags, "--update-freq", 2, updates=2)
    resumed = train(style_data, tmp_path / "resumed", *flags, "--update-freq", 2, updates=4)
    torch.testing.assert_close(weights(resumed), weights(whole))

    script = 'source recipes/lib/stages.sh; workers=2 batch_tokens=1024; find_devices; run_training 1024 "$@"'
    flags += ["--label-smoothing", 0.1, "--max-update", 4, "--num-workers", 0, "--disable-validation"]
    result = run(
        *("bash", "-euc", script, "test", tmp_path / "fresh", style_data, *PLUGIN),
        *("--arch", "additive_transformer_small", *TINY, *flags),
        cwd=ROOT,
        env={"CUDA_VISIBLE_DEVICES": ""},
    )
    assert result.returncode == 0, result.stderr
    torch.testing.assert_close(weights(tmp_path / "fresh" / "checkpoint_last.pt"), weights(whole))


def test_collapsed_labels_stop_the_run(style_data, tmp_path):
    """Vectors start at zero, and stay there at a rate of zero: both styles then score the same."""
    start = train(style_data, tmp_path / "start", "--lr", 0, updates=1)
    with (
        mock.patch.object(collapse, "WINDOW", 100),
        pytest.raises(InputError, match=r"collapsed: plain 0.00%, wordy 0.00%, unknown 100.00%"),
    ):
        train(style_data, tmp_path, *OSI, "--finetune-from-model", start, "--lr", 0, updates=9)


@pytest.mark.parametrize("criterion", [OSI, OTI])
def test_a_model_that_never_learned_the_styles_is_refused(style_data, toy_data, tmp_path, criterion):
    plain = train(style_data, tmp_path / "plain", "--attrs", "length", updates=1)
    for start in ([], ["--finetune-from-model", plain]):
        with pytest.raises(InputError, match="never learned the styles"):
            train(style_data, tmp_path, *criterion, *start)
    with pytest.raises(InputError, match="prepare the data with --style-train"):
        train(toy_data, tmp_path, *criterion)


def test_the_command_refuses_such_a_model_too(toy_model, toy_corpus):
    with pytest.raises(SystemExit, match="never learned styles"):
        control("infer-style", toy_model, toy_corpus / "test.en", toy_corpus / "test.de")


def test_a_checkpoint_with_other_dials_is_refused(style_data, style_checkpoint, tmp_path):
    with pytest.raises(
        InputError, match=r"has tag_src_tgt for wording \(plain, wordy\), but .* add for length"
    ):
        train(style_data, tmp_path, *OSI, "--finetune-from-model", style_checkpoint)
