"""Percentages and budgets with a dial that was taught by contrasts. Its output is scripted."""

import re
from unittest import mock

import pytest

from data_prep.languages import language
from fairseq_control import Budget, Segment
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.fitting.checks import Checker
from fairseq_control.translate.fitting.fitter import Fitter
from fairseq_control.translate.fitting.sentence import REWORDED
from fairseq_control.translate.passage import Candidate

SOURCE = "We need Tom's car now."
FREE = "Wir brauchen das schöne Auto von Tom sofort."
SHORT = "Wir brauchen das Auto von Tom sofort."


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


def test_other_words_are_a_last_resort_and_are_reported(translate):
    reworded, budget = "Wir brauchen das tolle Auto von Tom sofort.", Budget(0, len(FREE) - 1)
    assert translate([reworded, SHORT], budget=budget).text == SHORT
    result = translate([reworded], budget=budget)
    assert (result.text, result.problems) == (reworded, (REWORDED,))


def test_a_budget_uses_the_dial(translate):
    result = translate([SHORT], budget=Budget(0, len(SHORT)))
    assert (result.text, result.free, result.problems) == (SHORT, FREE, ())


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Ich war in Wien so müde, dass ich das schwerste Buch nicht las.", 1),
        ("Ich war in Wien so müde, dass ich das schwerste Werk nicht las.", 0),  # another word
        ("Ich war gestern in Wien müde, dass ich das schwerste Buch nicht las.", 0),
        ("Ich war gestern in Wien so müde, dass ich das Buch nicht las.", 0),
        ("Ich war in Wien so müde, dass ich das schwerste Buch las.", 0),
        ("Ich war in Wien so müde, dass ich nicht das schwerste Buch las.", 0),  # another order
        ("Ich war in Wien so müde.", 0),
    ],
)
def test_a_dial_may_leave_out_only_what_is_not_essential(text, count):
    free = "Ich war gestern in Wien so müde, dass ich das schwerste Buch nicht las."
    assert Checker("", free, language("de")).omitted(text) == count


@pytest.mark.parametrize(
    ("lang", "marked", "is_allowed"),
    [
        ("fr", "Tom et trois autres personnes attendent[ dans le hall].", True),
        ("fr", "Vous ne devez pas prendre ces comprimés[ à l'estomac vide].", False),
        ("fr", "Avez-vous vu la voiture[ rouge] de mon frère ?", False),
        ("fr", "Le médecin m'a dit de respirer[ lentement] et profondément.", False),
        ("fr", "J'allais nager dans la mer du Nord et j'étais[ enfant].", False),
        ("de", "Wir haben viel Zeit[ im Garten] mit den Kindern verbracht.", True),
        ("de", "Wir haben viel Zeit im Garten mit den Kindern[ verbracht].", False),
        ("de", "Das ist das[ einzige] Bild von meinem Vater im Haus.", False),
    ],
)
def test_a_dial_may_leave_out_only_what_the_rest_is_true_without(lang, marked, is_allowed):
    free, text = re.sub(r"[][]", "", marked), re.sub(r"\[.*]", "", marked)
    assert bool(Checker("", free, language(lang)).omitted(text)) == is_allowed
