"""Matched accuracy."""

import pytest
from helpers import write

from fairseq_control.evaluation.measures.matched import matched_accuracy
from tests.evaluation.helpers import score


def test_matched_accuracy_counts_outputs_that_match_one_side():
    outputs = ["Wo sind Sie jetzt", "Sie sind da", "Wo bist du", "sind sie da", "sind Sie bist du"]
    found = matched_accuracy(outputs, ["Wo [F]sind Sie[/F]?"] * 5, ["Wo [F]bist du[/F]?"] * 5, "de")
    assert found == {"formal": 66.6667, "informal": 33.3333, "coverage": 60}
    assert matched_accuracy(["猫です。"], ["犬[F]です[/F]"], ["犬[F]だ[/F]"], "ja")["formal"] == 100


def test_matched():
    write("formal", ["[F]Kennen Sie[/F] Tom?", "[F]Sie haben[/F] keine.", "Klein."])
    write("informal", ["[F]Kennst du[/F] Tom?", "[F]Du hast[/F] keine.", "Klein."])
    found = score("matched", "output", "--formal", "formal", "--informal", "informal", "--lang", "de")
    assert found == {"formal": 50, "informal": 50, "coverage": 66.6667}


@pytest.mark.parametrize("lang", ["ja", "JA_jp", "zh"])
def test_phrases_are_found_inside_unspaced_text(lang):
    assert matched_accuracy(["您好吗"], ["[F]您[/F]好"], ["[F]你[/F]好"], lang)["formal"] == 100
