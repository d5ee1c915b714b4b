"""Contractions, the kinds of change between two styles, and BLEU in four directions. All text is made up."""

import json
import statistics

import pytest
import sacrebleu
from helpers import control, write

from fairseq_control.evaluation.changes import changed
from fairseq_control.evaluation.contractions import has_contraction, rule_label

CASUAL = ["I can't come to the party.", "We're not at home now.", "They'll be here very soon."]
STIFF = ["I cannot come to the party.", "We are not at home now.", "They will be here very soon."]
OTHER = ["I am unable to come to the party.", "We are not at home today.", "They will be here shortly."]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def score(*args):
    return json.loads("".join(control("score", *args)))


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("short", "I don't.|I’m here.|WE'RE OFF|Tom'll go.|He'd go.|It's Tom's.|Let's go.|You should've."),
        ("short", "Tom's a doctor.|Tom's not here.|Who’s that?|I do not think it's so."),
        (
            "long",
            "I do not.|I cannot.|I am Tom's son.|It is late.|We will go.|I have seen it.|She has moved.",
        ),
        (None, "|Tom's car.|The boys' toys.|It is.|Yes, I am.|I have a dog.|Five o'clock, ma'am.|O'Donnell"),
        (None, "Tom's in-laws.|The letter 'd' comes next.|One's duty.|They have seed.|Tom’s apple."),
    ],
)
def test_the_contraction_rule(label, texts):
    for text in texts.split("|"):
        assert (text, rule_label(text, ["short", "long"])) == (text, label)
        assert has_contraction(text) is (label == "short")


@pytest.mark.parametrize(
    ("informal", "formal", "kind"),
    [
        ("I think he’d like that.", "I think he would like that.", "contractions"),
        ("And I think so.", "I think so.", "fillers"),
        ("Well, no.", "No.", "fillers"),
        ("It is late, said Lee.", "“It is late,” said Lee.", "quotations"),
        ("Fay's idea won.", "The idea of Fay won.", "possessives"),
        ("The boys' idea won.", "The idea of the boys won.", "possessives"),
        ("You like shopping?", "Do you like shopping?", "yes_no_questions"),
        ("Well done.", "Good work.", None),
        ("Some came.", "A few came.", None),
        ("But why?", "But for what reason?", None),
        ("What about tea?", "Would you like tea?", None),
        ("Fay's idea won.", "Her idea won.", None),
    ],
)
def test_each_change_counts_once_and_in_one_direction(informal, formal, kind):
    found = changed([informal, formal], [formal, informal], "en")
    assert found == {name: [name == kind, False] for name in found} and len(found) == 5


def test_counts_keep_to_what_holds_for_the_language():
    files = write("a", ["I'm in.", "", "So go."]), write("b", ["I am in.", "", "Go."])
    general = {"sentences": 3, "identical": 1, "length_difference": -0.6667}
    english = {"contractions": 1, "fillers": 1, "quotations": 0, "possessives": 0, "yes_no_questions": 0}
    assert score("style", *files) == general | english
    assert score("style", *files, "--lang", "fr") == general


def test_contraction_rate():
    write("output", ["I'm in.", "I am in.", "Go.", ""])
    write("reference", ["I'm in.", "I'm in.", "Go.", ""])
    assert score("contractions", "output")["rate"] == 25
    found = score("contractions", "output", "--reference", "reference")
    assert (found["rate"], found["sentences"]) == (50, 2)
    assert score("contractions", "output", "--reference", write("none", "abcd"))["rate"] is None


def test_labels_against_the_rule():
    write("text", [*CASUAL, *STIFF, "Go.", "Stop."])
    write("labels", ["casual", "Casual ", "unknown", "casual", "stiff", "unknown", "casual", "unknown"])
    found = score("labels", "labels", "--text", "text", "--styles", "casual,stiff")
    assert (found["sentences"], found["labelled"]) == (8, 62.5)
    assert found["styles"] == {
        "casual": {
            "labelled": 4,
            "by_rule": 3,
            "precision": 66.6667,
            "precision_of_all": 50,
            "coverage": 66.6667,
        },
        "stiff": {
            "labelled": 1,
            "by_rule": 3,
            "precision": 100,
            "precision_of_all": 100,
            "coverage": 33.3333,
        },
    }
    with pytest.raises(SystemExit, match="labels, line 1: 'casual' is not one of informal, formal, unknown"):
        score("labels", "labels", "--text", "text")


def test_bleu_with_several_references():
    files = write("out", CASUAL), "--reference", write("one", STIFF), write("two", OTHER)
    found = score("bleu", *files, "--lang", "en")
    assert "nrefs:2" in found["signature"]
    expected = sacrebleu.corpus_bleu(CASUAL, [STIFF, OTHER]).score
    assert found["systems"][0]["score"] == pytest.approx(expected, abs=1e-3)


def test_four_directions_over_seeds():
    for name, lines in [
        ("informal", CASUAL),
        ("formal", STIFF),
        ("formal.ref0", OTHER),
        ("formal.ref1", STIFF),
    ]:
        write(f"test.{name}", lines)
    references = {
        "informal-formal": [OTHER, STIFF],
        "formal-informal": [CASUAL],
        "informal-informal": [CASUAL],
        "formal-formal": [STIFF],
    }
    for name in references:
        write(f"one.{name}", CASUAL)
        write(f"two.{name}", OTHER)
    found = score("transfer", "one", "two", "--style-test", "test")
    assert list(found) == list(references)
    for name, wanted in references.items():
        values = [sacrebleu.corpus_bleu(lines, wanted).score for lines in (CASUAL, OTHER)]
        expected = pytest.approx([statistics.mean(values), statistics.stdev(values)], abs=1e-3)
        assert [found[name]["mean"], found[name]["sd"]] == expected

    write("test.formal.ref3", STIFF)
    with pytest.raises(SystemExit, match=r"test\.formal\.ref2 is missing"):
        score("transfer", "one", "--style-test", "test")
    write("test.formal.ref2", STIFF[:2])
    with pytest.raises(SystemExit, match=r"test\.informal has 3 lines but test\.formal\.ref2 has 2"):
        score("transfer", "one", "--style-test", "test")
