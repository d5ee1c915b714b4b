"""`fairseq-control score`, on files."""

import json
import sys

import pytest
from helpers import control, run, write

SOURCE = ["Do you know Tom?", "You do not have 3 dogs.", "The house is very small."]
REFERENCE = ["Kennen Sie Tom?", "Du hast nicht 3 Hunde.", "Das Haus ist sehr klein."]
OUTPUT = ["Kennen Sie ihn?", "Du hast nicht 3 Hunde.", "Es ist klein."]


def score(*args):
    return json.loads("".join(control("score", *args)))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in [("source", SOURCE), ("reference", REFERENCE), ("output", OUTPUT), ("empty", [])]:
        write(name, lines)
    write("short", OUTPUT[:2])


@pytest.mark.parametrize("measure", [["bleu", "--lang", "de"], ["chrf"]])
def test_several_outputs_are_compared_with_the_first(measure):
    found = score(*measure, "reference", "output", "--reference", "reference")
    first, second = found["systems"]
    assert "nrefs:1" in found["signature"]
    assert first == {"file": "reference", "score": 100, "interval": [100, 100]}
    assert second["against_baseline"]["difference"] == pytest.approx(second["score"] - 100)


def test_length(toy_data):
    write("twice", [f"{line} {line}" for line in REFERENCE])
    found = score("length", "twice", "--reference", "reference", "--data", toy_data)
    assert found == {"shift": 2, "interval": [2, 2], "ratio": 2, "runaways": 0}


def test_politeness_keeps_to_references_with_a_register():
    asked = "politeness", "output", "--lang", "de", "--level", "polite", "--source", "source"
    assert score(*asked)["accuracy"] == 33.3333
    found = score(*asked, "--reference", "reference")
    assert (found["accuracy"], found["opposite"], found["sentences"]) == (50, 50, 2)


def test_monotonicity(toy_corpus, toy_data):
    source, target = toy_corpus / "test.en", toy_corpus / "test.de"
    found = score("monotonicity", target, "--source", source, "--reference", target, "--data", toy_data)
    assert found["delta"] == found["reference_delta"] > 0
    assert found["relative"]["0"] == found["reference_mass"]["0"] == 1


def test_survival():
    assert score("survival", "output", "--source", "source", "--reference", "reference", "--lang", "de") == {
        "numbers": {"survived": 100, "items": 1},
        "names": {"survived": 0, "items": 1},
        "negation": {"survived": 100, "items": 1},
    }


def test_matched():
    write("formal", ["[F]Kennen Sie[/F] Tom?", "[F]Sie haben[/F] keine.", "Klein."])
    write("informal", ["[F]Kennst du[/F] Tom?", "[F]Du hast[/F] keine.", "Klein."])
    found = score("matched", "output", "--formal", "formal", "--informal", "informal", "--lang", "de")
    assert found == {"formal": 50, "informal": 50, "coverage": 66.6667}


def test_compliance():
    # 13, 18 and 11 characters for 13, 18 and 20.
    assert score("compliance", "output", "--source", "source") == {"compliance": 66.6667, "ratio": 0.8235}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("chrf short --reference reference", "reference has 3 lines but short has 2"),
        ("compliance empty --source empty", "empty is empty"),
        ("compliance absent --source source", "cannot read absent"),
        ("politeness output --lang xx --level polite", "no politeness annotator"),
        ("matched output --formal reference --informal reference --lang de", "give the annotated file"),
        ("length output --reference reference --data .", "sentencepiece.model"),
    ],
)
def test_bad_input_is_named(command, message):
    with pytest.raises(SystemExit, match=message):
        score(*command.split())


def test_scoring_needs_no_torch():
    commands = ["bleu output --reference reference --lang de", "compliance output --source source"]
    code = (
        f"import sys; from fairseq_control import cli\nfor x in {commands}: cli.main(['score', *x.split()])\n"
        "assert 'torch' not in sys.modules"
    )
    result = run(sys.executable, "-c", code)
    assert result.returncode == 0, result.stderr
