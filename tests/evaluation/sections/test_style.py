"""The report's sections on style and on rewriting."""

import re
import shutil
from types import SimpleNamespace

import pytest
import sacrebleu
from helpers import control, read, train, write

from fairseq_control import Translator
from fairseq_control.evaluation.corpus import Corpus
from fairseq_control.evaluation.experiment.outputs import Outputs
from fairseq_control.evaluation.experiment.scorer import Scorer
from fairseq_control.evaluation.experiment.variants import UNASKED, style_variant
from fairseq_control.evaluation.sections.style import Style
from tests.evaluation.helpers import evaluate, score

STYLES = ["plain", "wordy"]


@pytest.fixture(scope="module")
def sample(style_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    for ending in ["en", "de", *STYLES]:
        write(folder / f"test.{ending}", [*read(style_corpus / f"test.{ending}")[:15], ""])
        write(
            folder / f"news.{ending}", [f"{x} <script>" for x in read(style_corpus / f"valid.{ending}")[:4]]
        )
    return folder


@pytest.fixture(scope="module")
def base(style_data, sample):
    """Barely trained, without a dial."""
    checkpoint = train(style_data, sample / "run", "--attrs", "none", "--max-target-positions", 24)
    control("export", checkpoint, "--out", sample / "base")
    return sample / "base"


@pytest.fixture(scope="module")
def results(base, style_model, sample):
    seeds = [f"style={path}" for path in (style_model, shutil.copytree(style_model, sample / "copy"))]
    sets = "--test", sample / "test", "--out-of-domain", sample / "news", "--style-test", sample / "test"
    pairs = "--compare", "style", "base", "--compare", "style:plain", "style:wordy"
    return evaluate(sample / "report", f"base={base}", *seeds, *sets, "--beam", 1, *pairs)


def bleu(outputs, *references):
    return pytest.approx(sacrebleu.corpus_bleu(outputs, references).score, abs=1e-3)


def test_the_style_section_is_that_of_translate_and_score(results, style_model, sample):
    found, translator = results["sets"]["test"]["style"]["style"], Translator.load(style_model, exact=True)
    for style in ["neutral", *STYLES]:
        outputs = translator.translate(read(sample / "test.en"), wording=style, beam=1)
        assert found["bleu"][style]["values"] == [bleu(outputs, read(sample / "test.de"))] * 2
        write(sample / f"out.{style}", outputs)
    files = sample / "out.plain", sample / "out.wordy", "--lang", "de"
    lepod, counts = (score(name, *files) for name in ("lepod", "style"))
    assert (found["led"]["mean"], found["pod"]["mean"]) == (lepod["led"], lepod["pod"])
    assert results["signatures"]["lepod"] == lepod["signature"]
    assert {kind: x["mean"] for kind, x in found["changes"].items()} == {"identical": counts["identical"]}
    assert found["length_difference"]["mean"] == counts["length_difference"]
    assert "contractions" not in found


def test_a_system_without_the_dial_has_its_row(results):
    for found in (results["sets"][name]["style"] for name in ("test", "news")):
        assert (found["base"]["led"]["mean"], found["base"]["identical"]["mean"]) == (0, 100)
        assert found["base"]["led"]["against_baseline"] is None
        assert found["style"]["led"]["against_baseline"]["difference"] == found["style"]["led"]["mean"]


def test_rewriting_in_four_directions(results, style_model, sample):
    directions, translator = results["transfer"]["directions"], Translator.load(style_model, exact=True)
    assert list(directions) == ["plain-wordy", "wordy-plain", "plain-plain", "wordy-wordy"]
    for x in directions.values():
        sources, references = (read(sample / f"test.{x[side]}") for side in ("source", "target"))
        outputs = translator.translate(sources, wording=x["target"], beam=1)
        assert x["bleu"]["style"]["values"] == [bleu(outputs, references)] * 2
        assert x["copy"] == bleu(sources, references)
        assert x["bleu"]["style"]["against_baseline"]["interval"][0] > 0


def test_two_systems_are_compared_in_style_and_in_rewriting_too(results):
    test, direction = results["sets"]["test"], results["transfer"]["directions"]["plain-wordy"]
    (led,) = (x for x in test["style_comparisons"] if x["measure"] == "led")
    (rewriting,) = direction["comparisons"]
    for row, figure in [(led, test["style"]["style"]["led"]), (rewriting, direction["bleu"]["style"])]:
        assert row["interval"] == [-end for end in reversed(figure["against_baseline"]["interval"])]
    (styles,) = (
        x for x in test["comparisons"] if (x["first"]["name"], x["measure"]) == ("style:plain", "bleu")
    )
    assert styles["second"]["mean"] == test["style"]["style"]["bleu"]["wordy"]["mean"]


def test_the_annotator_judges_styles_that_are_registers():
    du, sie, neither = "Hast du Zeit?", "Haben Sie Zeit?", "Ist noch Zeit?"
    corpus = Corpus("made up", [1, 2, 3, 4, 5], ["Do you have time?"] * 5, [du, du, du, sie, neither])
    texts = {
        UNASKED: [du, du, sie, neither, du],
        style_variant("informal"): [du, du, du, du, sie],
        style_variant("formal"): [sie, sie, du, neither, du],
    }
    outputs = Outputs("ours", [], [{variant: dict(enumerate(lines)) for variant, lines in texts.items()}])
    test = Scorer(corpus, SimpleNamespace(target_lang="de", rules="default"), can_align=False)
    section = Style(SimpleNamespace(styles=["informal", "formal"], target_lang="de", comparisons=[]))
    found = section.measure_all(test, [outputs])["style"]["ours"]["registers"]
    assert {style: {name: x["mean"] for name, x in row.items()} for style, row in found.items()} == {
        "informal": {"accuracy": 100, "opposite": 0, "unasked": 50},
        "formal": {"accuracy": 50, "opposite": 25, "unasked": 25},
    }
    assert section.references(test) == {"with_register": 4}


def test_the_page_keeps_to_the_dials_that_there_are(results, sample):
    page = (sample / "report/index.html").read_text("utf-8")
    assert results["sections"] == ["quality", "comparisons", "style", "transfer"] and not results["notes"]
    assert "plain → wordy" in page and "&lt;script&gt;" in page
    page = re.sub(r'(?s)<h2 id="comparisons".*?(?=<h2)', "", page)  # which has the annotator's "informal"
    assert [word for word in ("<script", "formal", "oracle", "contraction") if word in page] == []


def test_rewriting_alone_with_numbered_references(base, style_model, sample, tmp_path):
    plain, wordy = (read(sample / f"test.{style}") for style in STYLES)
    files = {"plain": plain[:6], "wordy.ref0": plain[:6], "wordy.ref1": wordy[:6]}
    for ending, lines in (files | {"wordy": wordy[6:10], "plain.ref0": plain[6:10]}).items():
        write(tmp_path / f"own.{ending}", lines)
    flags = "--style-test", tmp_path / "own", "--beam", 1
    found = evaluate(tmp_path / "out", f"x={style_model}", *flags, "--only", "transfer")
    directions = found["transfer"]["directions"]
    assert [(x["sentences"], x["references"]) for x in directions.values()] == [
        (6, 2),
        (4, 1),
        (6, 1),
        (4, 1),
    ]
    outputs = Translator.load(style_model, exact=True).translate(plain[:6], wording="wordy", beam=1)
    assert directions["plain-wordy"]["bleu"]["x"]["mean"] == bleu(outputs, plain[:6], wordy[:6])
    assert found["sets"] == {}
    assert evaluate(tmp_path / "base", base, *flags, "--styles", "plain,wordy")["sections"] == ["transfer"]
    flags += "--test", sample / "test", "--only", "transfer", "--compare", "x", "base"
    found = evaluate(tmp_path / "both", f"x={style_model}", f"base={base}", *flags)
    assert found["sets"] == {} and found["transfer"]["directions"]["plain-wordy"]["comparisons"]


@pytest.mark.parametrize(("reference", "rate", "gap"), [("I'm in.", 100, 50), ("I am in.", None, None)])
def test_contraction_rates_in_english(reference, rate, gap):
    corpus = Corpus("made up", [1, 2, 3, 4], list("abcd"), [reference, reference, "Go.", "Tom's car."])
    texts = {
        UNASKED: ["I'm in.", "I am in.", "Go.", "Tom's car."],
        style_variant("casual"): ["I'm in.", "I'm in.", "Let's go.", "Tom's car."],
        style_variant("stiff"): ["I'm in.", "I am in.", "Go.", "The car of Tom."],
    }
    ours = Outputs("ours", [], [{variant: dict(enumerate(lines)) for variant, lines in texts.items()}])
    base = Outputs("base", [], [dict.fromkeys(texts, ours[UNASKED][0])])
    test = Scorer(corpus, SimpleNamespace(target_lang="en", rules="default"), can_align=False)
    section = Style(SimpleNamespace(styles=["casual", "stiff"], target_lang="en", comparisons=[]))
    found = section.measure_all(test, [base, ours])["style"]["ours"]
    everything, contracted = found["contractions"].values()
    assert [x["mean"] for x in everything["rate"].values()] == [25, 75, 25]
    assert (contracted["rate"]["casual"]["mean"], contracted["gap"]["mean"]) == (rate, gap)
    assert contracted["gap"]["against_baseline"]["difference"] == gap
    assert [x["mean"] for x in found["changes"].values()] == [1, 2, 0, 0, 1, 0]


def test_bad_input_is_named(style_model, sample, tmp_path):
    test, style_test = ("--test", sample / "test"), ("--style-test", sample / "test")
    for args, message in [
        ([], "give --test, --style-test or both"),
        ([*test, "--only", "transfer"], "--only transfer needs --style-test"),
        ([*style_test, "--only", "style"], "--only style needs --test"),
        ([*style_test, "--dev", sample / "news"], "need --test"),
        ([*style_test, "--styles", "a,b"], "--styles has the styles a,b but .* has plain,wordy"),
        ([*style_test, "--compare", "x:plain", "x:wordy"], "--compare with a mode needs --test"),
        ([*test, "--compare", "x", "x:wording=oracle"], "a style has no oracle"),
        (["--style-test", sample / "absent"], r"absent\.plain"),
    ]:
        with pytest.raises(SystemExit, match=message):
            evaluate(tmp_path / "out", f"x={style_model}", *args)
