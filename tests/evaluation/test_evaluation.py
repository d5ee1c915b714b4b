"""`fairseq-control evaluate`, from models to the page."""

import json
import re
import shutil
from collections import Counter
from xml.etree import ElementTree

import pytest
import sacrebleu
from helpers import control, read, train, write
from onnxruntime import InferenceSession

from fairseq_control import Translator
from fairseq_control.evaluation import bootstrap
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.runner import request_for, translate
from fairseq_control.evaluation.tuning import best_strength
from fairseq_control.search.options import SearchOptions

SENTENCES = 24
ODD_NAME = "_<b>$x$&"
KINDS = {
    "base": ["--attrs", "none"],
    "tag": ["--arch", "tag_transformer_small", "--control-method", "tag"],
    "mask": ["--arch", "tag_transformer_small", "--control-method", "tag_mask"],
    "continuous": ["--attrs", "politeness", "--continuous-attrs", "politeness"],
}


def evaluate(out, *args):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bootstrap, "RESAMPLES", 50)
        control("evaluate", *args, "--out", out, "--cpu")
    return json.loads((out / "results.json").read_text("utf-8"), parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def corpus(toy_corpus):
    return Corpus.read(str(toy_corpus / "test"), "en", "de", SENTENCES)


@pytest.fixture(scope="module")
def models(toy_data, tmp_path_factory):
    """Barely trained, and with few positions so that they cannot ramble."""
    folder = tmp_path_factory.mktemp("kinds")
    for name, flags in KINDS.items():
        checkpoint = train(toy_data, folder / f"{name}.run", *flags, "--max-target-positions", 24)
        control("export", checkpoint, "--out", folder / name)
    return {name: folder / name for name in KINDS}


@pytest.fixture(scope="module")
def report(toy_model, toy_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    second_seed = shutil.copytree(toy_model, folder / "copy")
    for lang in ("en", "de"):
        write(folder / f"news.{lang}", [f"{x} <script>" for x in read(toy_corpus / f"train.{lang}")[:5]])
    results = evaluate(
        folder / "out",
        *(f"{ODD_NAME}={toy_model}", f"{ODD_NAME}={second_seed}", "--max-sentences", SENTENCES),
        *("--test", toy_corpus / "test", "--dev", toy_corpus / "valid", "--out-of-domain", folder / "news"),
    )
    return folder / "out", results


def test_bleu_is_that_of_translate_and_sacrebleu(report, toy_model, corpus):
    results = report[1]
    requests = {"neutral": "", "oracle": "oracle"}
    requests["l-fin"] = results["systems"][ODD_NAME]["tuning"][0]["l-fin"]["request"]
    translator = Translator.load(toy_model, exact=True)
    for mode, request in requests.items():
        outputs = translator.translate(corpus.sources, request, references=corpus.references, beam=4)
        expected = pytest.approx(sacrebleu.corpus_bleu(outputs, [corpus.references]).score, abs=1e-3)
        assert results["sets"]["test"]["quality"][ODD_NAME][mode]["bleu"]["values"] == [expected] * 2


def test_the_report_shows_dials_that_work(report):
    test = report[1]["sets"]["test"]
    length = test["length"][ODD_NAME]
    assert length["factors"]["0.9"]["ratio"]["mean"] < length["factors"]["1.1"]["ratio"]["mean"]
    assert length["rewriter"]["0.8"]["ratio"]["mean"] == pytest.approx(0.8, abs=0.05)
    assert not any(length["buckets"].values())
    for level in ("polite", "informal"):
        requested = test["politeness"][ODD_NAME]["requested"][level]
        assert requested["accuracy"]["mean"] > requested["opposite"]["mean"]
    change = test["interference"][ODD_NAME]["length=oracle:1.2"]["length"]["mean"]
    turned, neutral = (row["ratio"]["mean"] for row in (length["factors"]["1.2"], length["neutral"]))
    assert change == pytest.approx(100 * (turned / neutral - 1), abs=0.05)
    assert "length" in report[1]["sets"]["news"] and "survival" not in report[1]["sets"]["news"]


def test_the_page_stands_alone_and_escapes_text(report):
    folder = report[0]
    page = (folder / "index.html").read_text("utf-8")
    assert ODD_NAME not in page and "_&lt;b&gt;$x$&amp;" in page
    assert not re.search(r'<script|src=|href="(?!#|data:)|url\((?!#)', page)
    plots = list((folder / "plots").iterdir())
    assert len(plots) == page.count("<svg") >= 6
    for plot in plots:
        assert ODD_NAME in "".join(ElementTree.parse(plot).getroot().itertext())


def test_each_kind_of_model_gets_what_it_can_express(models, toy_corpus, tmp_path):
    sets = "--test", toy_corpus / "test", "--dev", toy_corpus / "valid", "--max-sentences", 6, "--beam", 1
    results = evaluate(tmp_path / "out", *models.values(), *sets)
    test = results["sets"]["test"]

    def filled(rows):
        return [name for name, row in rows.items() if row]

    assert {name: filled(test["quality"][name]) for name in KINDS} == {
        "base": ["neutral"],
        "tag": ["oracle", "l-fin"],
        "mask": ["neutral", "oracle", "l-fin"],
        "continuous": ["neutral", "oracle"],
    }
    for section, part, expected in [
        ("length", "factors", ["tag", "mask"]),
        ("length", "buckets", ["tag", "mask"]),
        ("length", "rewriter", ["base", "mask", "continuous"]),
        ("politeness", "requested", ["tag", "mask", "continuous"]),
        ("politeness", "tuned", ["continuous"]),
        ("monotonicity", "requested", ["tag", "mask"]),
    ]:
        assert [name for name in KINDS if filled(test[section][name][part])] == expected
    trials = results["systems"]["continuous"]["tuning"][0]["tuned informal"]["trials"]
    assert trials[0]["request"] == "politeness=1.5"


def test_japanese_with_different_subwords(tmp_path):
    pytest.importorskip("sudachipy")
    pytest.importorskip("MeCab")
    nouns = {"cat": "猫", "dog": "犬", "book": "本", "car": "車", "house": "家"}
    endings = {"A {}.": "{}だ。", "It is a {}.": "{}です。", "Here is the {}.": "{}でございます。"}
    pairs = [(en.format(x), ja.format(y)) for x, y in nouns.items() for en, ja in endings.items()]
    for name, lines in [("train", pairs * 4), ("dev", pairs[:6]), ("test", pairs[6:12])]:
        for lang, side in zip(("en", "ja"), zip(*lines, strict=True), strict=True):
            write(tmp_path / f"{name}.{lang}", side)
    for name, flags in [("joint", []), ("apart", ["--separate-vocabularies", "--vocab-size", 32])]:
        data = tmp_path / f"{name}.data"
        sets = "--train", tmp_path / "train", "--valid", tmp_path / "dev", "--out", data
        control("prepare", "-s", "en", "-t", "ja", *sets, "--aligner", "builtin", "--workers", 1, *flags)
        checkpoint = train(data, tmp_path / f"{name}.run", "--max-target-positions", 16)
        control("export", checkpoint, "--out", tmp_path / name)
    sets = "--test", tmp_path / "test", "--dev", tmp_path / "dev", "--beam", 1
    results = evaluate(tmp_path / "out", tmp_path / "joint", tmp_path / "apart", *sets)
    test = results["sets"]["test"]
    assert "ja-mecab" in results["signatures"]["bleu"]
    assert test["references"]["levels"] == {"unknown": 0, "informal": 2, "polite": 2, "formal": 2}
    for name in ("joint", "apart"):
        assert test["politeness"][name]["tuned"]["formal"]["by_reference"]["polite"]["sentences"] == 4


def test_without_dev_nothing_is_tuned(toy_model, toy_corpus, tmp_path):
    out = tmp_path / "out"
    results = evaluate(
        out, toy_model, "--test", toy_corpus / "test", "--max-sentences", 1, "--only", "quality"
    )
    ((name, system),) = results["systems"].items()
    assert system["tuning"] == [{}] and results["sets"]["test"]["quality"][name]["l-fin"] is None
    assert "length" not in results["sets"]["test"]
    assert "Without --dev" in (out / "index.html").read_text("utf-8")


def test_an_additive_model_encodes_each_sentence_once(toy_model, toy_corpus, tmp_path, monkeypatch):
    sizes, run = [], InferenceSession.run

    def counted(self, outputs, inputs):
        sizes.append(len(inputs.get("is_word", ())))
        return run(self, outputs, inputs)

    monkeypatch.setattr(InferenceSession, "run", counted)
    sections = "--only", "quality,politeness,interference,examples"
    evaluate(tmp_path / "out", toy_model, "--test", toy_corpus / "test", "--max-sentences", 12, *sections)
    assert sum(sizes) == 12


@pytest.mark.parametrize("kind", ["tag", "mask"])
def test_requests_in_one_bucket_share_a_translation(kind, models, corpus, monkeypatch):
    translator = Translator.load(models[kind], exact=True)
    settings = ["length=oracle:0.7", "length=oracle:1", *(f"length=oracle{k:+d}" for k in (-4, -1, 0, 4))]
    plan = {request_for(translator, setting): corpus.rows for setting in settings}
    expected = {
        x: translator.translate(corpus.sources, x, references=corpus.references, beam=1) for x in plan
    }
    searched = Counter()

    def search(texts, requests, options):
        searched["translations"] += len(texts) * len(requests)
        return Translator.search(translator, texts, requests, options)

    monkeypatch.setattr(translator, "search", search)
    found = translate(translator, corpus, plan, SearchOptions(1), "")
    assert {request: list(lines.values()) for request, lines in found.items()} == expected
    assert searched["translations"] <= 5 * SENTENCES


def test_the_best_strength_is_the_most_accurate_that_keeps_bleu():
    rows = [(1, 30, 80), (1.5, 29.5, 90), (2, 29.2, 90), (3, 25, 99)]
    assert best_strength([{"value": x, "bleu": y, "accuracy": z} for x, y, z in rows])["value"] == 1.5


def test_bad_input_is_named_and_leaves_nothing(models, toy_model, toy_corpus, tmp_path):
    test = "--test", toy_corpus / "test"
    write(tmp_path / "long.en", ["a", "a " * 2000])
    write(tmp_path / "long.de", ["a", "a"])
    french = shutil.copytree(models["base"], tmp_path / "french")
    (french / "config.json").write_text((french / "config.json").read_text().replace('"de"', '"fr"'))
    for args, message in [
        ([toy_corpus, *test], "is not a model folder"),
        ([toy_model, "--test", tmp_path / "absent"], "absent.en"),
        ([toy_model, "--test", tmp_path / "long"], "long, line 2 has"),
        ([toy_model, *test, "--dev", toy_corpus / "test"], "tune on other text"),
        ([f"x={toy_model}", f"x={models['tag']}", *test], "cannot be seeds of x"),
        ([toy_model, french, *test], "translates en-fr"),
    ]:
        with pytest.raises(SystemExit, match=message):
            evaluate(tmp_path / "out", *args)
        assert not (tmp_path / "out").exists()
