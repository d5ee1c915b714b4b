"""What the patterns of a language leave out, and what they keep."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.languages import language
from fairseq_control.translate.fitting.edits import edited, shortenings, shorter_wordings


def shortest(text, kept=()):
    return edited(text, shortenings(text, language("en"), kept))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well, I really don't know.", "I don't know."),
        ("It isn't your turn, honey.", "It isn't your turn."),
        ("My aunt rented a little office last year.", "My aunt rented an office."),
        ("The twins sang a song in the kitchen.", "The twins sang a song."),
        ("Are you sure you want to quit?", "Do you want to quit?"),
    ],
)
def test_optional_words_go(text, expected):
    assert shortest(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The soup is not very hot.",
        "My aunt does not have to work today.",
        "Does your aunt have to work today?",
        "We will cancel it if the rain comes tomorrow.",
        "Guests may light a fire in the garden.",
        "My aunt put the flowers in the kitchen.",
        "The last day of the fair is tomorrow.",
        "My aunt has to finish it by tomorrow.",
        "Call me tomorrow.",
        'My aunt read "A Very Long Night" and "a very long day" to us.',
    ],
)
def test_words_that_matter_stay(text):
    assert shortest(text) == text


def test_a_kept_term_is_not_edited():
    assert (
        shortest("We all like the little mermaid.", ["little mermaid"]) == "We all like the little mermaid."
    )
    text, german = "Bereits zwanzig Minuten mit dem Fahrrad.", language("de")
    assert edited(text, shorter_wordings(text, german)) == "Schon 20 Minuten mit dem Rad."
    assert edited(text, shorter_wordings(text, german, ["Fahrrad"])) == "Schon 20 Minuten mit dem Fahrrad."


WORDS = "Well, I we not never really very a the old house in garden today at least 3 before Tom please , İ"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join))
def test_edits_shorten_and_keep_the_facts(text):
    short, english = shortest(text + "."), language("en")
    assert len(short) <= len(text) + 1 and short.endswith(".")
    assert english.negations(short) == english.negations(text)
    before, after = (Counter(x.replace(".", " ").split()) for x in (text, short))
    assert all(before[word] == after[word] for word in ("3", "Tom"))
