"""Rewrites in `prepare`, DS-Tag, and the mix of the two tasks."""

import shutil

import numpy as np
import pytest
from helpers import STYLE_TAGS, build, control, prepare_styles, read, train, write

from data_prep.common.manifest import Manifest, open_annotations
from data_prep.common.subwords import Vocabulary
from fairseq_control import InputError


@pytest.fixture
def corpus(style_corpus, tmp_path):
    """A small copy, to spoil."""
    for path in style_corpus.iterdir():
        write(tmp_path / path.name, read(path)[:150])
    return tmp_path


def test_rewrites_go_both_ways_with_the_targets_style_and_nothing_else(style_data, style_corpus):
    task, _, _ = build(style_data)
    task.load_dataset("transfer_valid")
    dataset, subwords = task.dataset("transfer_valid"), Vocabulary.load(style_data).target
    plain, wordy = read(style_corpus / "valid.plain"), read(style_corpus / "valid.wordy")
    for side, expected in (("source", plain + wordy), ("target", wordy + plain)):
        assert [subwords.decode(dataset[i][side].tolist()) for i in range(len(dataset))] == expected

    style = Manifest.load(style_data).attributes[-1]
    lengths, styles = open_annotations(style_data, "transfer_valid").T
    assert styles.tolist() == [style.levels["wordy"]] * len(plain) + [style.levels["plain"]] * len(plain)
    assert np.isnan(lengths).all()
    assert not dataset.masked.any()
    assert np.isnan(open_annotations(style_data, "train")[:, -1]).all()


@pytest.mark.parametrize("criterion", ["controlled_cross_entropy", "label_smoothed_cross_entropy"])
@pytest.mark.parametrize("share", [0.1, 0.6])
def test_an_epoch_has_each_translation_once_and_the_share_of_rewrites(style_data, criterion, share):
    dataset = build(style_data, "--transfer-share", share, "--criterion", criterion)[0].dataset("train")
    count = Manifest.load(style_data).splits["train"].sentences
    epochs = []
    for epoch in (1, 2, 1):
        dataset.set_epoch(epoch)
        epochs.append(np.bincount(dataset.ordered_indices(), minlength=len(dataset)))
    translations, rewrites = np.split(epochs[0], [count])
    assert (translations == 1).all()
    assert rewrites.sum() / epochs[0].sum() == pytest.approx(share, abs=0.001)
    assert rewrites.max() - rewrites.min() == 1
    assert (epochs[0] == epochs[2]).all()
    assert (epochs[0] != epochs[1]).any()
    assert dataset.masked[:count].any()
    assert not dataset.masked[count:].any()


@pytest.mark.parametrize(("flags", "share"), [([], 0.5), (["--no-transfer-copies"], 0)])
def test_half_of_the_rewrites_ask_for_the_style_that_they_have(style_data, flags, share):
    dataset = build(style_data, *STYLE_TAGS, *flags)[0].dataset("train")
    rows = np.arange(Manifest.load(style_data).splits["train"].sentences, len(dataset))
    pairs = [(tuple(dataset[row]["source"].tolist()), tuple(dataset[row]["target"].tolist())) for row in rows]
    assert np.mean([source == target for source, target in pairs]) == share
    styles = {(target, style) for (_, target), style in zip(pairs, dataset.values(rows)[:, 0], strict=True)}
    assert len(styles) == len(dict(styles))


def test_rewrites_may_name_their_language_and_equal_ones_are_not_trained_on(corpus, capsys):
    for split in ("train", "valid", "test"):
        plain, wordy = (read(corpus / f"{split}.{style}") for style in ("plain", "wordy"))
        for style, lines in [("plain", plain), ("wordy", [f"{x} " for x in plain[:100]] + wordy[100:])]:
            (corpus / f"{split}.{style}").unlink()
            write(corpus / f"{split}.{style}.de", lines)
    prepare_styles(corpus, corpus / "data")
    assert "100 of 150 rewrites are the same in both styles" in capsys.readouterr().err
    splits = Manifest.load(corpus / "data").splits
    assert (splits["transfer_train"].sentences, splits["transfer_valid"].sentences) == (2 * 50, 2 * 150)


def test_each_task_is_validated(style_data, tmp_path, caplog):
    with caplog.at_level("INFO"):
        train(style_data, tmp_path, *STYLE_TAGS, "--valid-subset", "valid,transfer_valid", validate=True)
    assert "valid on 'valid' subset" in caplog.text
    assert "valid on 'transfer_valid' subset" in caplog.text


def test_ds_tag_labels_translations_by_their_wording(corpus):
    pytest.importorskip("varikn")
    # The threshold is a mean, so only sentences that stand out get a label.
    for name in ("train", "valid"):
        for lang, line in (("en", "Tom sleeps."), ("de", "Tom schläft.")):
            write(corpus / f"{name}.{lang}", [*read(corpus / f"{name}.{lang}"), *[line] * 300])
    prepare_styles(corpus, corpus / "data", "--ds-tag")
    styles = open_annotations(corpus / "data", "valid")[:, -1]
    known = {1.0: set(read(corpus / "valid.plain")), 2.0: set(read(corpus / "valid.wordy"))}
    right = [line in known[x] for line, x in zip(read(corpus / "valid.de"), styles, strict=True) if x > 0]
    assert set(styles[:150]) >= set(known)
    assert len(right) > 100
    assert np.mean(right) > 0.9
    assert np.isnan(styles[150:]).all()
    train(corpus / "data", corpus / "checkpoints", *STYLE_TAGS, "--transfer-share", 0)  # NMT DS-Tag


@pytest.mark.parametrize(
    ("spoil", "flags", "message"),
    [
        (lambda c: write(c / "train.wordy", ["Eins."]), [], r"train.plain has 150 lines but .*wordy has 1"),
        (lambda c: write(c / "train.wordy", [" "] * 150), [], "the style wordy has no examples"),
        (lambda c: write(c / "valid.plain", []), [], "the style plain has no examples"),
        (lambda c: shutil.copy(c / "train.plain", c / "train.wordy"), [], "hold the same text"),
        (lambda c: (c / "train.wordy").unlink(), [], "neither .*train.wordy nor"),
        (None, ["--styles", "plain"], "two different names"),
        (None, ["--styles", "plain,Plain"], "two different names"),
        (None, ["--styles", "plain,unknown"], "another meaning"),
        (None, ["--style-name", "Length"], "another meaning"),
        (None, ["--style-name", "a=b"], "a name is a letter"),
    ],
)
def test_bad_style_input_is_named_and_leaves_nothing(corpus, spoil, flags, message):
    if spoil:
        spoil(corpus)
    with pytest.raises(SystemExit, match=message):
        prepare_styles(corpus, corpus / "data", *flags)
    assert not list(corpus.glob("*data*"))


def test_a_style_option_without_rewrites_is_refused(corpus):
    splits = ["--train", corpus / "train", "--valid", corpus / "valid"]
    with pytest.raises(SystemExit, match="--ds-tag needs --style-train"):
        control("prepare", "-s", "en", "-t", "de", *splits, "--ds-tag", "--out", corpus / "data")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--transfer-share", 0], "no training pair has a value for wording"),
        (["--transfer-share", 1], "--train-subset transfer_train"),
        (["--train-subset", "transfer_train"], "no training pair has a value for length"),
        (["--continuous-attrs", "wording"], "a vector for each level"),
    ],
)
def test_a_dial_that_would_not_be_trained_is_refused(style_data, tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        train(style_data, tmp_path, *flags)
