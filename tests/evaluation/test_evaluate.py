"""`fairseq-control evaluate`, from models to the page."""

import re
import shutil
from xml.etree import ElementTree

import pytest
import sacrebleu
from helpers import control, read, train, write

from fairseq_control import Translator
from fairseq_control.store.integrity import write_checksums
from tests.evaluation.helpers import KINDS, SENTENCES, evaluate, read_csv

ODD_NAME = "_<b>$x$&"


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
        *("--lengths", "0.8:1.2:0.1", "--compare", ODD_NAME, f"{ODD_NAME}:oracle"),
        *("--compare", f"{ODD_NAME}:L-Fin", f"{ODD_NAME}:length=neutral:0.8,politeness=polite"),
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


def test_every_translation_is_saved_beside_its_source_and_reference(report, toy_model, corpus):
    folder, results = report
    saved = {(x["set"], x["seed"], x["mode"]): x for x in results["translations"]}
    assert {name for name, _, _ in saved} == {"dev", "test", "news"}
    assert all(len(read(folder / x["file"])) == x["sentences"] for x in saved.values())
    assert {folder / x["file"] for x in saved.values()} == set(folder.glob("translations/*/*/*.txt"))

    translator = Translator.load(toy_model, exact=True)
    for mode in ("oracle", "length=oracle:0.9", "length=neutral:0.8,politeness=polite"):
        expected = translator.translate(corpus.sources, mode, references=corpus.references, beam=4)
        assert read(folder / saved["test", 2, mode]["file"]) == expected
    assert read(folder / "translations/test/test.reference") == corpus.references
    assert read(folder / "translations/test/test.lines") == list(map(str, corpus.lines))

    some = folder / saved["test", 1, "politeness=informal"]["file"]
    sources = read(some.with_suffix(".source"))
    assert 0 < len(sources) < SENTENCES
    assert read(some) == translator.translate(sources, politeness="informal", beam=4)


def test_any_two_modes_are_compared(report):
    test = report[1]["sets"]["test"]
    rows = {(x["second"]["name"].removeprefix(ODD_NAME), x["measure"]): x for x in test["comparisons"]}
    quality = test["quality"][ODD_NAME]
    assert rows[":oracle", "bleu"].items() >= quality["oracle"]["bleu"]["against_baseline"].items()
    request = ":length=neutral:0.8,politeness=polite"
    assert rows[request, "chrf"]["first"]["values"] == quality["l-fin"]["chrf"]["values"]
    assert rows[request, "length"]["interval"][1] < 0 < rows[request, "polite"]["difference"]


def test_the_tables_hold_the_results(report):
    folder, results = report
    test, page = results["sets"]["test"], (folder / "index.html").read_text("utf-8")
    assert (
        len(list(folder.glob("tables/*.csv")))
        == len(list(folder.glob("tables/*.tex")))
        == page.count("<table")
    )
    oracle = read_csv(folder / "tables/quality-test.csv")[1]
    expected = test["quality"][ODD_NAME]["oracle"]["chrf"]
    assert (oracle["system"], oracle["mode"]) == (ODD_NAME, "oracle")
    assert (float(oracle["chrF"]), float(oracle["chrF p"])) == (
        expected["mean"],
        expected["against_baseline"]["p_value"],
    )
    (ratios,) = read_csv(folder / "tables/length-test-factors-ratio.csv")
    factors = test["length"][ODD_NAME]["factors"]
    assert list(factors) == ["0.8", "0.9", "1", "1.1", "1.2"]
    assert [float(ratios[x]) for x in factors] == [row["ratio"]["mean"] for row in factors.values()]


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


def test_bad_input_is_named_and_leaves_nothing(models, toy_model, toy_corpus, tmp_path):
    test = "--test", toy_corpus / "test"
    write(tmp_path / "long.en", ["a", "a " * 2000])
    write(tmp_path / "long.de", ["a", "a"])
    french = shutil.copytree(models["base"], tmp_path / "french")
    (french / "config.json").write_text((french / "config.json").read_text().replace('"de"', '"fr"'))
    write_checksums(french)
    for args, message in [
        ([toy_corpus, *test], "is not a model folder"),
        ([toy_model, "--test", tmp_path / "absent"], "absent.en"),
        ([toy_model, "--test", tmp_path / "long"], "long, line 2 has"),
        ([toy_model, *test, "--dev", toy_corpus / "test"], "tune on other text"),
        ([f"x={toy_model}", f"x={models['tag']}", *test], "cannot be seeds of x"),
        ([toy_model, french, *test], "translates en-fr"),
        ([f"x={toy_model}", *test, "--compare", "x", "y:oracle"], "y:oracle: write SYSTEM .* one of x"),
        ([f"x={toy_model}", *test, "--compare", "x", "x:orcale"], "a mode is neutral, oracle"),
        ([f"x={toy_model}", *test, "--compare", "x", "x:l-fin"], "L-Fin needs --dev"),
        ([f"x={toy_model}", *test, "--compare", "x:oracle", "x:Oracle"], "both sides are the same"),
        ([f"x={models['tag']}", *test, "--compare", "x", "x:neutral"], "x:neutral: plain tags have no"),
        ([models["base"], *test, "--lengths", 0.9], "--lengths would do nothing"),
    ]:
        with pytest.raises(SystemExit, match=message):
            evaluate(tmp_path / "out", *args)
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("code", ["DE", "de-AT"])
def test_any_spelling_of_the_language_gives_the_same_report(code, toy_model, toy_corpus, tmp_path):
    model = shutil.copytree(toy_model, tmp_path / "model")
    (model / "config.json").write_text((model / "config.json").read_text().replace('"de"', f'"{code}"'))
    write_checksums(model)
    for ending, lang in [("en", "en"), ("de", "de"), (code, "de")]:
        write(tmp_path / f"test.{ending}", read(toy_corpus / f"test.{lang}")[:6])
    flags = "--test", tmp_path / "test", "--only", "politeness,survival", "--beam", 1
    expected = evaluate(tmp_path / "expected", f"a={toy_model}", f"b={toy_model}", *flags)
    found = evaluate(tmp_path / "found", f"a={model}", f"b={toy_model}", *flags)
    assert found["sections"] == ["politeness", "survival"] and found["sets"] == expected["sets"]
