import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.politeness import accuracy, read_cases, read_cocoa
from data_prep import politeness
from data_prep.common.errors import InputError

ROOT = Path(__file__).parents[3]
SHARED = ROOT.parent / "shared" / "data"
CASES = read_cases(ROOT / "tests" / "data" / "politeness_de.tsv")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")
cases = st.sampled_from(CASES)
word_salad = st.lists(
    st.sampled_from(sorted({word for _, _, german in CASES for word in german.split()} | set(",.?!„“-'")))
).map(" ".join)


def label(target, source=None):
    return politeness.label("de", [target], None if source is None else [source])[0]


def test_levels():
    assert {"de", "fr", "ja"} <= set(politeness.languages())
    assert politeness.levels("de") == {"unknown": 0.5, "polite": 1.0, "informal": 1.5}


def test_bad_input():
    with pytest.raises(InputError, match=r"choose from: .*de"):
        politeness.levels("xx")
    with pytest.raises(InputError, match=r"choose from: .*de"):
        politeness.label("xx", [])
    with pytest.raises(InputError, match="1 target lines but 0 source lines"):
        politeness.label("de", ["Hallo"], [])


def test_import_is_light():
    code = "import sys, data_prep.politeness; assert not {'spacy', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.parametrize(("level", "english", "german"), CASES, ids=[case[2] for case in CASES])
def test_cases_with_and_without_source(level, english, german):
    assert (label(german, english), label(german)) == (level, level)


@pytest.mark.parametrize(
    ("german", "addressed", "level", "other"),
    [
        ("Sie haben zwei Hunde.", "You have two dogs.", "polite", "They have two dogs."),
        ("Sie müssen warten.", "You have to wait.", "polite", "They have to wait."),
        ("Ihr Hund bellt.", "Your dog is barking.", "polite", "Her dog is barking."),
        ("Ihnen ist kalt.", "You are cold.", "polite", "They are cold."),
        ("Schreibt ihr oft?", "Do you write often?", "informal", "Does he write to her often?"),
        ("Komme morgen.", "Come tomorrow.", "informal", "I'm coming tomorrow."),
    ],
)
def test_the_source_decides(german, addressed, level, other):
    assert (label(german, addressed), label(german, other)) == (level, "unknown")


@pytest.mark.parametrize(
    ("german", "level"),
    [
        ("", "unknown"),
        (" \t\u2028", "unknown"),
        ("Ich kenne dich und deinen Bruder, aber nicht Sie.", "informal"),
        ("Ich meine dich und nicht Sie.", "unknown"),
        ("Ich sehe dich, aber ich höre Sie und Ihre Frau.", "polite"),
        ("<i>Sie ist weg.</i> <i>Komm!</i>", "informal"),
        ("Das ist z.B. fu\u0308r Sie.", "polite"),
        ("O\u0308ffne die Tu\u0308r.", "informal"),
    ],
)
def test_empty_mixed_and_marked_up_lines(german, level):
    assert label(german) == level


@given(st.text() | word_salad, st.text() | cases.map(lambda case: case[1]))
def test_any_text_gets_a_level(target, source):
    assert label(target, source) in politeness.levels("de")


@given(st.lists(cases))
def test_lines_are_independent(batch):
    assert politeness.label("de", [case[2] for case in batch]) == [case[0] for case in batch]


@given(
    cases, st.sampled_from(["\u00a0", "\u202f", "\t", "  "]), st.sampled_from(["{}", "„{}“", "- {}", "«{}»"])
)
def test_spaces_quotes_and_dashes_change_nothing(case, space, frame):
    level, english, german = case
    assert label(frame.format(german).replace(" ", space), english) == level


@given(
    cases,
    st.sampled_from(["Vous avez raison.", "Ven aquí.", "Is dat een hond?", "こちらへどうぞ。", "Иди сюда!"]),
)
def test_other_source_languages_are_ignored(case, source):
    assert label(case[2], source) == label(case[2])


@needs_shared
@pytest.mark.parametrize("with_source", [True, False])
@pytest.mark.parametrize("side", ["formal", "informal"])
def test_cocoa(side, with_source):
    assert accuracy(read_cocoa(SHARED / "cocoa-en-de", side), with_source) >= 0.97


@needs_shared
@pytest.mark.parametrize("with_source", [True, False])
def test_shared_hard_cases(with_source):
    assert accuracy(read_cases(SHARED / "politeness-cases" / "de.tsv"), with_source) >= 0.9
