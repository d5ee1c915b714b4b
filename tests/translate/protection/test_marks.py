"""Emoji and other symbols go back to their relative places."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn, reorders


@settings(max_examples=200)
@given(st.text("ab 😀♞", max_size=20), st.text("cd ,", max_size=20))
def test_marks_keep_their_order_and_change_no_word(source, translation):
    source = "a" + source + "."
    model = StandIn(lambda _: translation)
    result = model.translate(source)
    assert not set("".join(model.seen)) & set("😀♞")
    assert re.findall("[😀♞]", result) == re.findall("[😀♞]", source)
    assert re.findall("[cd]+", result) == re.findall("[cd]+", translation) * len(model.seen)


def test_a_symbol_between_a_bracket_and_its_word_stays_there():
    assert StandIn().translate("We go (“home”) with AT&T™.") == "WE GO (“HOME”) WITH AT&T™."


@pytest.mark.parametrize(
    "word",
    [
        "*",
        "12 * 4",
        "a * b",
        "f***",
        "sh*t",
        "___",
        "<Enter>",
        "<Ctrl>+<C>",
        "<div>",
        "&lt;b&gt;",
        "Q&A",
        "b&w",
        "drag&drop",
    ],
)
def test_a_sign_or_tag_that_stands_as_a_word_moves_as_one(word):
    found = StandIn(reorders).translate(f"So we all use {word} now.")
    assert found == f"NOW {word} USE ALL WE SO."


def test_the_word_before_a_footnote_mark_is_translated():
    for mark in ("*", " *", "<sup>1</sup>"):
        assert StandIn().translate(f"Your name{mark}") == f"YOUR NAME{mark}"


@pytest.mark.parametrize(
    ("source", "seen", "written", "expected"),
    [
        ("&Open it", "Open it", "OPEN IT", "&OPEN IT"),
        ("Op&tions", "Options", "Optionen", "Op&tionen"),
        ("E&xit", "Exit", "Beenden", "&Beenden"),
        ("Prefe&rences", "Preferences", "Voreinstellungen", "Vo&reinstellungen"),
        ("E&XIT", "Exit", "Extra", "E&XTRA"),
        ("E&amp;xit", "Exit", "Beenden", "&amp;Beenden"),
        ("Save a&s...", "Save as...", "Als Datei speichern...", "Als Datei &speichern..."),
        ("Edi&t {name}", "Edit Tom", "Tom ändern", "{name} &ändern"),
    ],
)
def test_an_access_key_goes_before_a_letter(source, seen, written, expected):
    model = StandIn(lambda _: written)
    assert (model.translate(source), model.seen) == (expected, [seen])
