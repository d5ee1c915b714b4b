"""Learning an annotator, and reading its file."""

import json
import unicodedata
from itertools import pairwise

import pytest
from helpers import control, write

from data_prep.common.errors import InputError
from data_prep.politeness.learned.annotator import LearnedAnnotator
from data_prep.politeness.learned.training import learn
from tests.data_prep.contrasts import INFORMAL, NEITHER, POLITE, UNSEEN, learn_annotator

SEEDS = ["[informal] ty"]
PAIRS = list(zip(POLITE + NEITHER, INFORMAL + NEITHER, strict=True))


def test_endings_carry_over_to_new_verbs_and_equal_pairs_get_no_label(tmp_path, capsys):
    annotator = LearnedAnnotator.load(learn_annotator(tmp_path, polite=[*POLITE, *NEITHER, "", " "]))
    assert "40 pairs differ; 10 have equal sides" in capsys.readouterr().err
    assert {level: annotator.label(line) for level, line in UNSEEN.items()} == {x: x for x in UNSEEN}
    assert set(map(annotator.label, [*NEITHER, "", "…", "42"])) == {"unknown"}


def test_spelling_that_means_the_same_changes_nothing():
    def respelled(line):
        return f" <i>{unicodedata.normalize('NFD', line)}</i> "

    assert learn([*((respelled(x), y) for x, y in PAIRS), ("", ""), ("Chybí překlad.", " ")]) == learn(PAIRS)


def test_a_script_without_spaces_and_a_register_without_an_addressee():
    things = "本車犬猫花山川空海道町店駅窓机水雨雪星月"
    annotator = learn([(f"これは{x}です。", f"これは{x}だよ。") for x in things], lang="ja")
    assert [annotator.label(x, "That is a bird.") for x in ("あれは鳥です。", "あれは鳥だよ。")] == [
        "polite",
        "informal",
    ]


def test_a_verb_that_only_agrees_with_a_pronoun_shows_nothing():
    annotator = learn([(f"Heeft u kamer {n}?", f"Heb je kamer {n}?") for n in range(30)])
    lines = "Heeft u tijd?", "Heb je tijd?", "Heeft hij tijd?", "Heb ik tijd?"
    assert list(map(annotator.label, lines)) == ["polite", "informal", "unknown", "unknown"]


def test_seeds_add_words_and_endings_and_take_lookalikes_away(tmp_path):
    lines = "Ahoj, Tome.", "Nejlepší koš.", "To je váš dům."
    assert list(map(learn(PAIRS).label, lines[::2])) == ["unknown", "unknown"]
    seeds = write(
        tmp_path / "seeds", ["# A comment", "[Informal]", "AHOJ, *ješ", "", "[polite] váš", "[unknown] koš"]
    )
    annotator = LearnedAnnotator.load(learn_annotator(tmp_path, "--seeds", seeds))
    assert list(map(annotator.label, lines)) == ["informal", "unknown", "polite"]


@pytest.mark.parametrize(
    ("lines", "seeds", "message"),
    [
        ({"informal": INFORMAL}, SEEDS, "has 50 lines but .* has 40"),
        ({"informal": POLITE + NEITHER}, SEEDS, "20 pairs whose words differ, and there are 0"),
        ({"polite": [f"{x} prosím" for x in INFORMAL + NEITHER]}, SEEDS, "no informal line has a word"),
        ({}, [""], "holds no seeds"),
        ({}, ["ty"], "line 1: expected one of"),
        ({}, ["[polite]", "[formal]"], "line 2: expected one of"),
        ({}, ["[polite]", "*ovávate"], "line 2: .* up to 5 letters"),
    ],
)
def test_bad_lines_are_refused_and_nothing_is_written(tmp_path, lines, seeds, message):
    with pytest.raises(SystemExit, match=message):
        learn_annotator(tmp_path, "--seeds", write(tmp_path / "seeds", seeds), **lines)
    assert {x.name for x in tmp_path.iterdir()} == {"polite", "informal", "seeds"}


def test_files_that_have_slipped_by_a_line_are_refused():
    lines = [" ".join(f"slovo{10 * line + word}" for word in range(10)) for line in range(30)]
    with pytest.raises(InputError, match="29 pairs differ in far more"):
        learn(pairwise(lines))


def test_bad_arguments_are_refused(tmp_path):
    for sides, message in [
        (["formal=a", "informal=b"], "expected polite=FILE"),
        (["polite=a"], "one informal="),
    ]:
        with pytest.raises(SystemExit, match=message):
            control("learn-annotator", *sides, "--out", tmp_path / "out.json")
    write(tmp_path / "learned.json", ["mine"])
    with pytest.raises(SystemExit, match="already exists"):
        learn_annotator(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "not .* annotator"),
        ({"weights": {"polite": {"[]": 0}}}, "damaged"),
        ({"weights": {"polite": {"[]": "0"}, "informal": {"[]": 0}}}, "damaged"),
        ({"weights": {"polite": {"[]": float("nan")}, "informal": {"[]": 0}}}, "damaged"),
        ({"ambiguous": "both"}, "damaged"),
        ({"code": "print(1)"}, "damaged"),
    ],
)
def test_a_damaged_file_or_folder_is_refused(tmp_path, change, message):
    stored = learn(PAIRS).stored()
    path = write(tmp_path / "x.json", [json.dumps({"format": "fairseq-control annotator"} | stored | change)])
    with pytest.raises(InputError, match=message):
        LearnedAnnotator.load(path)
    with pytest.raises(InputError, match=r"upgrade|damaged"):
        LearnedAnnotator.from_stored(stored | change)
