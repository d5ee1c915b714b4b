"""A model learns dials for a user's own attributes, and every interface knows them."""

import json
import shutil

import numpy as np
import pytest
from helpers import PLUGIN, control, fairseq, generate, read, train, write

from data_prep.annotate.annotator import describe
from data_prep.common.attribute import OWN
from fairseq_control import InputError, Translator
from fairseq_control.controls.dials import bucket_of
from tests.data_prep.own_attributes import GENITIVE, genitive, prepare, write_small_corpus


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


def test_data_with_other_levels_is_refused(trained, toy_corpus, tmp_path):
    small = write_small_corpus(toy_corpus, tmp_path)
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


def test_a_number_that_is_mostly_the_same_still_has_two_tags():
    attribute = describe("flag", np.array([0] * 10 + [1] * 90, np.float32), {}, rules=OWN)
    assert bucket_of(attribute, np.array([0, 1])).tolist() == [0, 1]
