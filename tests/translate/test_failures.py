"""Catching a copy of the source, an invented sentence and a lost clause."""

from unittest import mock

import numpy as np
import pytest

from data_prep.languages import language
from fairseq_control import Segment, Translator
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.failures import COPIED, INVENTED, TOO_LONG, TOO_SHORT, failure
from fairseq_control.translate.passage import Candidate, Draft
from fairseq_control.translate.protection.restoring import MaskedSource

LONG = "We rented a boat on Monday, and my aunt brought the tent and the ladder."


def problem(source, text, log_probs=(-0.1, -0.3), lang="de", substitutes=()):
    draft = Draft(MaskedSource(source, substitutes), [5], {}, [])
    return failure(draft, Candidate(text, 0, 1, False, np.array(log_probs)), language("en"), language(lang))


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        (LONG, "Wir mieteten am Montag ein Boot, und meine Tante brachte Zelt und Leiter.", None),
        (LONG, LONG, COPIED),
        ("Invalid date input.", "Invalid date input.", COPIED),
        ("Shut up!", "Shut up!", COPIED),
        (LONG, "Wir mieteten am Montag ein Boot.", TOO_SHORT),
        ("Thank you.", "Vielen Dank, liebe Kolleginnen und Kollegen, für diesen Bericht!", TOO_LONG),
        ("331 West Superior Street.", "331 West Superior Street.", None),
        ("caramel macchiato.", "caramel macchiato.", None),
        ("Okay, cool.", "Okay, cool.", None),
        ("The hotel is modern and elegant.", "Das Hotel ist modern und elegant.", None),
    ],
)
def test_what_counts_as_a_failure(source, text, expected):
    assert problem(source, text) == expected


def test_doubt_and_the_cases_that_are_no_failure():
    assert problem("I am heating the room.", "Das Frühstück war gut.", (-0.1, -2, -1.5)) == INVENTED
    assert problem(LONG, LONG, lang="en") is None  # a rewrite may keep its source
    assert problem(LONG, "Kurz.", lang="xx") is None  # the usual length is not known
    assert problem("git push origin", "git push origin", substitutes=[("git push origin",) * 2]) is None


def test_a_failure_is_translated_again_or_reported(translator, toy_model, sources):
    passages, good = Drafter.passages, translator.translate(sources[0])

    def copying(*args):
        found = passages(*args)
        (draft,) = found[0].drafts
        draft.candidates = [draft.candidates[0]._replace(text=sources[0])]
        return found

    with mock.patch.object(Drafter, "passages", copying):
        (retried,) = translator.translate_segments([Segment(sources[0])])
        with mock.patch.object(Drafter, "redraft", return_value=[[]]):
            (reported,) = translator.translate_segments([Segment(sources[0])])
        (exact,) = Translator.load(toy_model, exact=True).translate_segments([Segment(sources[0])])
    assert set(retried.text.lower().split()) & set(good.lower().split()) and retried.text != sources[0]
    assert retried.text.endswith(".") and not retried.problems
    assert (reported.text, reported.problems) == (sources[0], (COPIED,))
    assert (exact.text, exact.problems) == (sources[0], ())
