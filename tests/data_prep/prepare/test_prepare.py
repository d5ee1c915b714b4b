"""`prepare` and `annotate`."""

import gzip
import json
import shutil
import sys

import numpy as np
import pytest
from helpers import build, control, read, run, write

from data_prep.common.errors import InputError
from data_prep.common.manifest import Manifest, open_annotations
from data_prep.common.subwords import Vocabulary

AWKWARD = [
    ("Come here!", "Komm her!"),
    ("", "Leer."),
    ("a ||| b\tc", "a\t||| b c"),
    ("one\u2028two\x85three", "eins\u2028zwei\x0cdrei"),
    ("How can I help you?", "Wie kann ich Ihnen helfen?"),
]


@pytest.fixture
def corpus(toy_corpus, tmp_path):
    for side, lang in enumerate(("en", "de")):
        awkward = [pair[side] for pair in AWKWARD]
        write(tmp_path / f"train.{lang}", awkward + read(toy_corpus / f"valid.{lang}"))
        write(tmp_path / f"valid.{lang}", awkward)
    return tmp_path


def prepare(corpus, *flags, out="data"):
    splits = ["--train", corpus / "train", "--valid", corpus / "valid"]
    control("prepare", "-s", "en", "-t", "de", *splits, "--workers", 1, "--out", corpus / out, *flags)
    return corpus / out


def test_awkward_lines_shift_nothing_and_drops_are_reported(corpus, capsys):
    data = prepare(corpus, "--workers", 2)
    report = capsys.readouterr().err
    assert "1 with an empty side" in report
    assert "polite" in report

    valid = open_annotations(data, "valid")
    assert isinstance(valid, np.memmap)
    assert valid[:, 1].tolist() == [1.5, 0.5, 0.5, 0.5, 1.0]
    assert np.isnan(valid[:, [0, 2]]).all(1).tolist() == [False, True, False, False, False]
    np.testing.assert_allclose(open_annotations(data, "train")[:4], valid[[0, 2, 3, 4]])


def test_fairseq_reads_back_the_text(corpus):
    data = prepare(corpus)
    task = build(data)[0]
    pair = task.dataset("train")[3]
    assert task.target_dictionary.string(pair["target"], "sentencepiece") == AWKWARD[4][1]
    assert Vocabulary.load(data).source.decode(pair["source"].tolist()) == AWKWARD[4][0]
    assert open_annotations(data, "train")[3, 0] == pytest.approx(
        (len(pair["target"]) - 1) / (len(pair["source"]) - 1)
    )


def test_gzip_crlf_and_a_reused_model_give_the_same_folder(corpus):
    first = prepare(corpus)
    for lang in ("en", "de"):
        plain = corpus / f"train.{lang}"
        (corpus / f"train.{lang}.gz").write_bytes(
            gzip.compress(b"\xef\xbb\xbf" + plain.read_bytes().replace(b"\n", b"\r\n"))
        )
        plain.unlink()
    second = prepare(corpus, "--subword-model", first / "sentencepiece.model", "--vocab-size", 5, out="again")
    assert Manifest.load(second) == Manifest.load(first)


@pytest.mark.parametrize("code", ["DE", "de_DE", "de-AT"])
def test_any_spelling_of_a_language_code_gives_the_same_annotations(corpus, code):
    expected = open_annotations(prepare(corpus, "--attributes", "politeness"), "valid")
    for split in ("train", "valid"):
        (corpus / f"{split}.de").rename(corpus / f"{split}.{code}")
    data = prepare(corpus, "-t", code, out="again")
    assert open_annotations(data, "valid")[:, 1].tolist() == expected[:, 0].tolist()
    assert (data / f"dict.{code}.txt").exists()
    assert build(data)[1].dials.names == ["length", "politeness", "monotonicity"]
    assert control("annotate", "politeness", "--lang", code, corpus / f"valid.{code}")[-1] == "polite"


def test_separate_vocabularies(corpus):
    data = prepare(corpus, "--separate-vocabularies", "--attributes", "length")
    task, model, _ = build(data)
    assert "▁heute" in task.target_dictionary
    assert "▁heute" not in task.source_dictionary
    assert model.dials.names == ["length"]


def test_annotate_prints_what_prepare_stored(toy_corpus, toy_data, toy_model):
    stored = open_annotations(toy_data, "test")
    files = ["--source", toy_corpus / "test.en", toy_corpus / "test.de"]
    levels = Manifest.load(toy_data).attributes[1].levels
    assert [levels[label] for label in control("annotate", "politeness", "--lang", "de", *files)] == stored[
        :, 1
    ].tolist()
    for column, name, folder in [(0, "length", toy_data), (2, "monotonicity", toy_model)]:
        printed = control("annotate", name, "--data", folder, *files)
        np.testing.assert_allclose([float(value) for value in printed], stored[:, column], rtol=1e-5)


@pytest.mark.parametrize(
    ("damage", "flags", "message"),
    [
        (lambda c: write(c / "valid.de", ["eins"]), [], r"valid.en has 5 lines but .*valid.de has 1"),
        (lambda c: (c / "train.de").write_bytes(b"ok\n\xff\n"), [], "train.de, line 2: not valid UTF-8"),
        (lambda c: (c / "train.de").unlink(), [], "neither .*train.de nor"),
        (lambda c: [write(c / f"train.{lang}", []) for lang in ("en", "de")], [], "hold no text"),
        (None, ["--attributes", "colour"], "choose from length, characters, politeness"),
        (None, ["--max-length", 1], "every training pair of .* was dropped"),
        (None, ["--vocab-size", 5], "cannot learn subwords"),
        (None, ["--subword-model", __file__], "not a SentencePiece model"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(corpus, damage, flags, message):
    if damage:
        damage(corpus)
    before = set(corpus.iterdir())
    with pytest.raises(SystemExit, match=message):
        prepare(corpus, *flags)
    assert set(corpus.iterdir()) == before


def test_nothing_is_overwritten(corpus):
    (corpus / "data").mkdir()
    kept = write(corpus / "data" / "notes", ["mine"])
    with pytest.raises(SystemExit, match="already exists"):
        prepare(corpus)
    assert read(kept) == ["mine"]


def test_annotations_of_other_data_are_refused(toy_data, tmp_path):
    data = shutil.copytree(toy_data, tmp_path / "data")
    np.save(data / "train.attributes.npy", open_annotations(toy_data, "train")[::-1])
    with pytest.raises(InputError, match=r"train.attributes.npy belongs to other data"):
        build(data)


def test_a_newer_format_is_refused_by_name(toy_data, tmp_path):
    fields = json.loads((toy_data / "manifest.json").read_text("utf-8"))
    (tmp_path / "manifest.json").write_text(json.dumps(fields | {"version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        Manifest.load(tmp_path)


def test_preparing_and_help_load_no_torch():
    code = "import sys, data_prep.prepare.prepare, fairseq_control.cli as c\n"
    code += "c.build_parser(); print(*sys.modules)"
    modules = run(sys.executable, "-c", code).stdout.split()
    assert "fairseq_control.cli.translate" in modules
    assert "torch" not in modules
