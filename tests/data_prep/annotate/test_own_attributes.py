"""Attributes of your own: from label files, a label for a corpus, or a function."""

import json
import math
import shutil

import numpy as np
import pytest
from helpers import PLUGIN, control, fairseq, generate, prepare_pairs, read, train, write
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.annotate.annotator import describe
from data_prep.annotate.labels import LabelReader, as_label
from data_prep.common.attribute import OWN
from data_prep.common.manifest import Manifest, open_annotations
from fairseq_control import InputError, Translator
from fairseq_control.controls.dials import bucket_of

GENITIVE = "type=test_own_attributes:genitive"


def genitive(source, target):
    return "Von" if " von " in target else "s"


def fails(source, target):
    return 1 / 0


def prepare(folder, *flags, train=("train",), attributes=""):
    shutil.rmtree(folder / "data", ignore_errors=True)
    prepare_pairs(folder, folder / "data", "--attributes", attributes, *flags, train=train)
    return Manifest.load(folder / "data").attributes, np.array(open_annotations(folder / "data", "train"))


@pytest.fixture
def small(toy_corpus, tmp_path):
    for name in ("train.en", "train.de", "valid.en", "valid.de"):
        write(tmp_path / name, read(toy_corpus / name)[:90])
    return tmp_path


@pytest.fixture(scope="module")
def trained(toy_corpus, tmp_path_factory):
    """`type` comes from a function, and is the name of a torch method. `place` is a number from files."""
    folder = shutil.copytree(toy_corpus, tmp_path_factory.mktemp("own") / "corpus")
    for split in ("train", "valid", "test"):
        is_fronted = [x.split()[0] not in ("Ich", "Wir", "Sie", "Du") for x in read(folder / f"{split}.de")]
        write(folder / f"{split}.place", [-2000 if x else 3000 for x in is_fronted])
    prepare(folder, "--test", folder / "test", "--annotator", GENITIVE, "--label-files", "place")
    control("export", train(folder / "data", folder / "checkpoints", updates=150), "--out", folder / "model")
    return folder


def test_the_names_work_in_every_interface(trained, tmp_path):
    english, model = read(trained / "test.en"), trained / "model"
    translator = Translator.load(model)
    assert set(translator.attributes["type"]["levels"]) == {"s", "von"}
    assert sum(" von " in x for x in translator.translate(english, type="VON")) > 190
    assert (
        sum(
            " von " in x for x in control("translate", model, trained / "test.en", "--attr-weights", "type=s")
        )
        < 10
    )
    lines = write(
        tmp_path / "x.jsonl",
        [json.dumps({"text": "I need Tom's car now.", "place": x}) for x in (3000, -2000)],
    )
    assert [json.loads(x)["text"].startswith("Ich") for x in control("translate", model, lines)] == [
        True,
        False,
    ]
    with pytest.raises(InputError, match="far outside the training range"):
        translator.translate(english, place=9000)

    wanted = [genitive("", x) for x in read(trained / "test.de")]
    oracle = [
        "translate",
        model,
        trained / "test.en",
        "--references",
        trained / "test.de",
        "--attr-weights",
        "type=oracle",
    ]
    for outputs in (
        control(*oracle, "--annotator", GENITIVE),
        generate(trained / "data", trained / "checkpoints/checkpoint_last.pt", "--attr-weights", "oracle"),
    ):
        assert sum(genitive("", x) == y for x, y in zip(outputs, wanted, strict=True)) > 190
    with pytest.raises(SystemExit, match="nothing measures type"):  # a model folder names no code
        control(*oracle)
    assert control("annotate", "type", trained / "test.de", "--annotator", GENITIVE) == [
        x.lower() for x in wanted
    ]


def test_the_report(trained, tmp_path):
    flags = [
        "--test",
        trained / "test",
        "--annotator",
        GENITIVE,
        "--max-sentences",
        50,
        "--out",
        tmp_path / "report",
    ]
    control("evaluate", f"m={trained / 'model'}", *flags)
    results = json.loads((tmp_path / "report/results.json").read_text())
    found, quality = (results["sets"]["test"][x]["m"] for x in ("attributes", "quality"))
    assert all(row["reached"]["mean"] > 90 for row in found["type"].values())
    assert min(row["reached_unasked"]["mean"] for row in found["type"].values()) < 60
    assert all(row["reached"] is None for row in found["place"].values())
    assert quality["oracle"]["bleu"]["mean"] > quality["neutral"]["bleu"]["mean"] + 10
    assert "type=von" in (tmp_path / "report/index.html").read_text("utf-8")


def test_data_with_other_levels_is_refused(trained, small):
    write(small / "train.type", ["a", "b"] * 45)
    prepare(small, "--label-files", "type", "--subword-model", trained / "model/sentencepiece.model")
    with pytest.raises(InputError, match="knows type as s, von, but the data has a, b"):
        fairseq(
            "generate",
            small / "data",
            *PLUGIN,
            "--gen-subset",
            "valid",
            "--path",
            trained / "checkpoints/checkpoint_last.pt",
        )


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
        shutil.copy(small / "train.de", small / f"train.{name}.de")
        flags += ["--label", small / f"train.{name}", f"politeness={level}"]
    (attribute,), values = prepare(small, *flags, train=["train.formal", "train.informal", "train"])
    assert not attribute.is_own and set(values[180:, 0]) == set(attribute.levels.values())
    assert values[:180, 0].tolist() == [attribute.levels["polite"]] * 90 + [attribute.levels["informal"]] * 90
    assert Manifest.load(small / "data").splits["train"].corpora == [90, 90, 90]


def test_an_entry_point(small, monkeypatch):
    (info := small / "site/mine-1.dist-info").mkdir(parents=True)
    write(info / "METADATA", ["Name: mine", "Version: 1"])
    write(info / "entry_points.txt", ["[fairseq_control.attributes]", "case = test_own_attributes:genitive"])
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
        ("--annotator mood=test_own_attributes:fails", "failed on .*ZeroDivisionError"),
    ],
)
def test_bad_flags(small, flags, message):
    with pytest.raises(SystemExit, match=message):
        prepare(small, *(small / "train" if x == "TRAIN" else x for x in flags.split()))


@settings(max_examples=200)
@given(st.lists(st.text("abAB \t", max_size=3), max_size=12), st.randoms(use_true_random=False))
def test_values_do_not_depend_on_the_order_case_or_space(labels, rng):
    def numbered(labels):
        reader = LabelReader("x", {})
        reader.settle([values := reader.read(labels, "file")])
        return {as_label(x): value for x, value in zip(labels, values, strict=True) if not math.isnan(value)}

    assert numbered(labels) == numbered([f" {x.swapcase()}" for x in rng.sample(labels, len(labels))])


def test_a_number_that_is_mostly_the_same_still_has_two_tags():
    attribute = describe("flag", np.array([0] * 10 + [1] * 90, np.float32), {}, rules=OWN)
    assert bucket_of(attribute, np.array([0, 1])).tolist() == [0, 1]
