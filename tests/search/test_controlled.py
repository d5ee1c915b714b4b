"""Requests that take several searches, on scripted models whose subwords are characters."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from data_prep import politeness
from data_prep.annotate.annotator import describe
from data_prep.common.subwords import EOS, Vocabulary
from fairseq_control import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import weight_table
from fairseq_control.controls.request import RequestParser
from fairseq_control.search.controlled import generate
from fairseq_control.search.reader import Part, Reader

LENGTH = describe("length", np.linspace(0.5, 2, 1001), {})
DIALS = Dials("add", [LENGTH, describe("politeness", np.array([0.5, 1, 1.5]), politeness.levels("de"))])
RELATIVE, NARROW = replace(DIALS, relative_length=True), replace(DIALS, narrow_politeness=True)
# "~" is a subword without characters.
LETTERS = SimpleNamespace(decode=lambda tokens: "".join(chr(x) for x in tokens if x not in (EOS, ord("~"))))
READER = Reader(Vocabulary(LETTERS, LETTERS), "de")


def translated(model, dials, texts, requests):
    """`model` maps a text, a length, a level and its strength to a translation."""

    def search_for(rows):
        def search(controls):
            found = [model(texts[row], x[0, 0], *x[1]) for row, x in zip(rows, controls, strict=True)]
            return [[{"tokens": np.array([*map(ord, text), EOS])}] for text in found]

        return search

    def score(controls, targets):
        """Without a length, the model finds it unlikely that a sentence ends in "das"."""
        assert np.isnan(controls[:, 0, 0]).all()
        return [[np.full(len(x), -9.0 * LETTERS.decode(x).endswith("das?"))] for (x,) in targets]

    def part(rows):
        return Part(search_for(rows), score)

    sources, parsed = [list(map(ord, x)) for x in texts], list(map(RequestParser(dials).parse, requests))
    found = generate(search_for(range(len(texts))), sources, dials, parsed, None, READER, part)
    return list(map(READER.best, found))


@pytest.mark.parametrize("obedience", [0.6, 1, 1.4])
def test_a_percentage_is_met_by_weak_and_strong_dials(obedience):
    def model(text, length, *_):
        return "a" * round(120 * (1 if np.isnan(length) else (length / 1.2) ** obedience))

    requests = ["length=70%", "length=85 %", "", "length=100%", "length=120%"]
    found = translated(model, DIALS, ["x" * 100] * 5, requests)
    assert [len(x) / 120 for x in found] == pytest.approx([0.7, 0.85, 1, 1, 1.2], abs=0.04)


def test_a_percentage_counts_characters_and_not_subwords():
    def model(text, length, *_):
        return "a" * 100 if np.isnan(length) else "a" * 95 + "~" * 5 if length < 0.8 else "a" * 99

    assert translated(model, DIALS, ["x" * 100], ["length=85%"]) == ["a" * 95]


@pytest.mark.parametrize(
    ("short", "is_taken"),
    [
        ("Kommt er nicht um 10?", True),
        ("Kommt er heute um 10?", False),
        ("Kommt er heute nicht?", False),
        ("Er kommt nicht um 10.", False),
        ("Kommt er nicht vor 10?", False),
        ("Kommt nicht um 10 das?", False),
    ],
)
def test_a_percentage_changes_no_fact_and_breaks_nothing_off(short, is_taken):
    free = "Kommt er heute nicht um 10?"
    found = translated(
        lambda _, length, *rest: free if np.isnan(length) else short, DIALS, [free], ["length=80%"]
    )
    assert found == [short if is_taken else free]


def test_a_relative_dial_takes_every_kind_of_length():
    def model(text, share, *_):
        return "a" * round(120 * (1 if np.isnan(share) else share))

    requests = ["length=0.9", "length=neutral:0.9", "length=80%", "length=0.5", ""]
    assert list(map(len, translated(model, RELATIVE, ["x" * 100] * 5, requests))) == [90, 108, 96, 72, 120]
    controls = np.array([[[share, 1], [np.nan, 1]] for share in (1, 0.85, 1 / 0.85)])
    np.testing.assert_allclose(
        weight_table(RELATIVE, "standardised", controls)[:, :2], [[0, 0], [1, 0], [0, 1]]
    )


@pytest.mark.parametrize(
    ("dials", "text", "message"),
    [
        (DIALS, "politeness=85%", "only length and characters"),
        (DIALS, "length=%", "a number before the percent sign"),
        (DIALS, "length=neutral:85%", "a number before the percent sign"),
        (DIALS, "length=0%", "above 0"),
        (DIALS, "length=0.85%", "accepted: 31% to 208%"),
        (RELATIVE, "length=50%", "accepted: 60% to 140%"),
        (replace(DIALS, method="tag"), "length=85%,politeness=polite", "no neutral mode"),
        (
            Dials("add", [LENGTH, replace(LENGTH, name="characters")]),
            "length=85%,characters=9e1%",
            "not to both",
        ),
    ],
)
def test_bad_percentages_are_refused(dials, text, message):
    with pytest.raises(InputError, match=message):
        RequestParser(dials).parse(text)


# The translations without a request, when informal, and when strongly informal.
SCRIPT = {
    "Close": ("Schließen", "In der Nähe", "Nah"),
    "Can we go?": ("Können wir gehen?", "Kannst du gehen?", "Geh!"),
    "Come in.": ("Kommen Sie herein.", "Komm herein.", "Komm du!"),
    "You never know.": ("Man weiß nie.", "Du weißt es nie.", "Du!"),
    "Enter your name.": (
        "Geben Sie Ihren Namen ein.",
        "Geben Sie deinen Namen ein.",
        "Gib deinen Namen ein.",
    ),
    "Wait for me.": ("Warten Sie auf mich.", "Bitte warten Sie.", "Warten Sie, Sie."),
}


def test_a_narrow_register_changes_only_an_address_and_mixes_none():
    def model(text, _, level, strength):
        return SCRIPT[text][0 if np.isnan(level) else 1 if strength <= 1 else 2]

    texts, requests = list(SCRIPT), ["politeness=informal"] * len(SCRIPT)
    expected = [own[x] for own, x in zip(SCRIPT.values(), [0, 0, 1, 1, 2, 1], strict=True)]
    assert translated(model, NARROW, texts, requests) == expected
    assert translated(model, DIALS, texts, requests) == [own[1] for own in SCRIPT.values()]
    assert translated(model, NARROW, ["Close"], ["politeness=unknown"]) == ["In der Nähe"]
