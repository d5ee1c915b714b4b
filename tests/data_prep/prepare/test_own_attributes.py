"""`prepare` with label files, a label for a whole corpus, or a function."""

import numpy as np
import pytest
from helpers import control, read, write

from data_prep.common.manifest import Manifest
from tests.data_prep.own_attributes import prepare, write_small_corpus


@pytest.fixture
def small(toy_corpus, tmp_path):
    return write_small_corpus(toy_corpus, tmp_path)


def test_labels_stay_with_their_pairs_when_some_are_dropped(small):
    write(small / "train.de", ["", *read(small / "train.de")[1:]])
    (small / "train.mood").write_bytes(
        b"\xef\xbb\xbf" + b" Sad \r\nGLAD\r\n\r\n" * 15 + b"sad\r\nglad\r\n\r\n" * 15 + b"\r\n"
    )
    (mood,), values = prepare(small, "--label-files", "mood")
    assert mood.level_counts == {"glad": 30, "sad": 29}
    np.testing.assert_array_equal(values[:, 0], ([2, 1, np.nan] * 30)[1:])


def test_contrastive_references_share_a_source_and_overrule_the_annotator(small):
    flags = []
    for name, level in (("formal", "polite"), ("informal", "Informal")):
        write(small / f"train.{name}.de", [f"{line} {name}" for line in read(small / "train.de")])
        flags += ["--label", small / f"train.{name}", f"politeness={level}"]
    (attribute,), values = prepare(small, *flags, train=["train.formal", "train.informal", "train"])
    assert not attribute.is_own and set(values[180:, 0]) == set(attribute.levels.values())
    assert values[:180, 0].tolist() == [attribute.levels["polite"]] * 90 + [attribute.levels["informal"]] * 90
    assert Manifest.load(small / "data").splits["train"].corpora == [90, 90, 90]


def test_a_contrastive_pair_with_equal_targets_gets_no_label(small, capsys):
    write(small / "train.en", [f"{line} {i}" for i, line in enumerate(read(small / "train.en"))])
    lines, flags = read(small / "train.de"), []
    for name in ("glad", "sad"):
        write(small / f"train.{name}.de", lines[:7] + [f"{line} {name}" for line in lines[7:]])
        flags += ["--label", small / f"train.{name}", f"mood={name}"]
    _, values = prepare(small, *flags, train=["train.glad", "train.sad"])
    np.testing.assert_array_equal(values[:, 0], [np.nan] * 7 + [1] * 83 + [np.nan] * 7 + [2] * 83)
    assert "mood: 7 contrastive pairs of train have equal targets" in capsys.readouterr().err


def test_an_entry_point(small, monkeypatch):
    (info := small / "site/mine-1.dist-info").mkdir(parents=True)
    write(info / "METADATA", ["Name: mine", "Version: 1"])
    write(
        info / "entry_points.txt",
        ["[fairseq_control.attributes]", "case = tests.data_prep.own_attributes:genitive"],
    )
    monkeypatch.syspath_prepend(small / "site")
    (attribute,), _ = prepare(small, "--annotator", "case")
    assert list(attribute.levels) == ["s", "von"]
    assert set(control("annotate", "case", small / "valid.de")) == {"s", "von"}


def test_characters(small):
    _, values = prepare(small, attributes="characters")
    expected = [
        len(y) / len(x) for x, y in zip(read(small / "train.en"), read(small / "train.de"), strict=True)
    ]
    assert values[:, 0] == pytest.approx(expected)
    printed = control("annotate", "characters", small / "train.de", "--source", small / "train.en")
    assert list(map(float, printed)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "b"] * 44, "train.mood has 88 lines but .* has 90"),
        (["mood", *["a", "b"] * 45], "train.mood has 91 lines"),
        (["a"] * 87 + ["b"] * 3, "mood=b has too few training pairs"),
        (["a"] * 89 + ["7"], "line 90: mood has labels .a. before this"),
        (["1"] * 89 + ["a"], "line 90: mood has numbers before this"),
        (["0,5"] * 90, "line 1: '0,5' is no number"),
        (["Neutral"] * 90, "another meaning in requests"),
        (["1"] * 90, "no dial can learn it"),
        (["inf"] * 90, "too large"),
        ([""] * 90, "no training pair has a value for mood"),
    ],
)
def test_bad_labels(small, labels, message):
    write(small / "train.mood", labels)
    with pytest.raises(SystemExit, match=message):
        prepare(small, "--label-files", "mood")
    assert not (small / "data").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--label-files mood", "there is no .*train.mood"),
        ("--label-files beam", "another meaning"),
        ("--label elsewhere mood=a", "not among --train"),
        ("--label TRAIN politeness=rude", "no level 'rude'; it has: unknown, polite, informal"),
        ("--annotator mood", "no package has an entry point"),
        ("--annotator mood=nowhere:f", "cannot import the annotator"),
        ("--annotator mood=tests.data_prep.own_attributes:fails", "failed on .*ZeroDivisionError"),
    ],
)
def test_bad_flags(small, flags, message):
    with pytest.raises(SystemExit, match=message):
        prepare(small, *(small / "train" if x == "TRAIN" else x for x in flags.split()))
