"""Politeness accuracy."""

from fairseq_control.evaluation.measures import politeness
from tests.evaluation.helpers import score


def test_nothing_to_count_gives_none():
    assert politeness.accuracy([[]], "polite")["accuracy"] == {
        "mean": None,
        "sd": None,
        "values": [None],
        "interval": None,
    }


def test_polite_and_formal_are_one_register():
    labels = [["polite", "formal", "informal", "unknown"]]
    found = [politeness.accuracy(labels, level, interval=False) for level in ("polite", "formal", "informal")]
    assert [(x["accuracy"]["mean"], x["opposite"]["mean"]) for x in found] == [(50, 25), (50, 25), (25, 50)]


def test_politeness_keeps_to_references_with_a_register():
    asked = "politeness", "output", "--lang", "de", "--level", "polite", "--source", "source"
    assert score(*asked)["accuracy"] == 33.3333
    found = score(*asked, "--reference", "reference")
    assert (found["accuracy"], found["opposite"], found["sentences"]) == (50, 50, 2)
