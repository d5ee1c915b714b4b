"""Percentages and budgets with a dial that was taught by contrasts. Its output is scripted."""

from unittest import mock

import pytest

from data_prep.languages import language
from fairseq_control import Budget, Segment
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.fitting.checks import Checker
from fairseq_control.translate.fitting.fitter import Fitter
from fairseq_control.translate.passage import Candidate

SOURCE = "We do not need Tom's car."
FREE = "Wir brauchen das schöne Auto von Tom nicht."
SHORT = "Wir brauchen das Auto von Tom nicht."


@pytest.fixture
def translate(translator):
    """Translates SOURCE into FREE, with a dial that offers the given texts."""
    passages = Drafter.passages

    def scripted(*arguments):
        found = passages(*arguments)
        found[0].drafts[0].candidates = [Candidate(FREE, 0.0, 9)]
        return found

    def result(offered, request="", budget=None):
        def redraft(_, drafts, requests, options):
            return [[Candidate(x, 0.0, 8) for x in offered if "length" in own] for own in requests]

        with (
            mock.patch.multiple(Drafter, passages=scripted, redraft=redraft),
            mock.patch.object(Fitter, "checks_dial", True),
        ):
            return translator.translate_segments([Segment(SOURCE, translator.parser.parse(request), budget)])[
                0
            ]

    return result


def test_a_percentage_takes_the_sound_omission_and_holds_the_free_translation(translate):
    result = translate(["Wir brauchen das schöne Auto von Tom.", SHORT], "length=85%")
    assert (result.text, result.free, result.problems) == (SHORT, FREE, ())


def test_a_percentage_that_cannot_be_met_soundly_is_reported(translate):
    result = translate(["Wir brauchen das schöne Auto von Tom."], "length=85%")
    assert (result.text, result.free) == (FREE, None)
    assert "has 100% of its free length" in result.problems[0]


def test_a_budget_uses_the_dial(translate):
    result = translate([SHORT], budget=Budget(0, len(SHORT)))
    assert (result.text, result.free, result.problems) == (SHORT, FREE, ())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Ich war so müde, dass ich das schwerste Buch nicht las.", 1),
        ("Ich war so müde, dass ich das schwerste Werk nicht las.", 0),  # another word
        ("Ich war gestern müde, dass ich das schwerste Buch nicht las.", 0),
        ("Ich war gestern so müde, dass ich das Buch nicht las.", 0),
        ("Ich war so müde, dass ich das schwerste Buch las.", 0),
        ("Ich war so müde, dass ich nicht das schwerste Buch las.", 0),  # another order
        ("Ich war so müde.", 0),
    ],
)
def test_a_dial_may_leave_out_only_what_is_not_essential(text, count):
    free = "Ich war gestern so müde, dass ich das schwerste Buch nicht las."
    assert Checker("", free, language("de")).omitted(text) == count
