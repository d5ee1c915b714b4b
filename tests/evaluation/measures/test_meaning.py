"""The learned measure of meaning, on a tiny BERT with random weights."""

import json
import sys
from types import SimpleNamespace
from unittest import mock

import pytest
from helpers import control, write

from fairseq_control import InputError
from fairseq_control.evaluation.measures import meaning

pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("bert")
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    write(folder / "vocab.txt", pieces)
    BertTokenizer.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(1)
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(pieces), initializer_range=0.5, **shape)).save_pretrained(folder)
    return str(folder)


def test_the_line_that_differs_from_its_source_is_lowest(tiny_bert, tmp_path):
    source = write(tmp_path / "source", ["a boat", "we rent a car", "a tent " * 400])
    output = write(tmp_path / "output", ["a boat", "quiz", "a tent " * 400])
    same, other = (
        json.loads("".join(control("score", "meaning", x, "--source", source, "--labse", tiny_bert)))
        for x in (source, output)
    )
    assert same["meaning"] == pytest.approx(100, abs=0.01)
    assert other["meaning"] < 99 and other["lowest_lines"][0] == 2


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        meaning.Labse(str(tmp_path))
    with mock.patch.dict(sys.modules, comet=None), pytest.raises(InputError, match="unbabel-comet"):
        meaning.comet_scores(meaning.COMET, ["a"], ["b"], None)


def test_comet_gets_its_rows_and_its_references():
    comet = mock.Mock()
    model = comet.load_from_checkpoint.return_value
    model.predict.return_value = SimpleNamespace(scores=[0.5])
    with mock.patch.dict(sys.modules, comet=comet):
        assert meaning.comet_scores("name", ["a"], ["b"], ["c"]).tolist() == [50]
        with pytest.raises(InputError, match="needs --reference"):
            meaning.comet_scores("name", ["a"], ["b"], None)
    assert model.predict.call_args.args[0] == [{"src": "a", "mt": "b", "ref": "c"}]


def test_the_report_has_the_section_on_request(tiny_bert, toy_model, toy_corpus, tmp_path):
    flags = [
        "--test",
        toy_corpus / "test",
        "--max-sentences",
        5,
        "--only",
        "meaning",
        "--out",
        tmp_path / "out",
    ]
    with mock.patch.object(meaning, "LABSE", tiny_bert):
        control("evaluate", f"m={toy_model}", *flags)
    found = json.loads((tmp_path / "out/results.json").read_text())["sets"]["test"]["meaning"]["m"]
    short, full = (found["factors"][factor]["similarity"]["mean"] for factor in ("0.6", "1"))
    assert short != full and f"{short:.1f}" in (tmp_path / "out/index.html").read_text()
