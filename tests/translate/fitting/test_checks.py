"""Which rephrasings are accepted."""

import pytest

from fairseq_control.translate.facts import facts_of
from fairseq_control.translate.fitting.checks import is_faithful, lost_letters


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ich habe keine 3 Hunde.", True),
        ("Ich habe leider keine drei.", False),  # cut
        ("Ich habe drei Hunde.", False),
        ("Ich habe keine Hunde.", False),
        ("Ich habe keine drei Hunde?", False),
        ("Keine keine drei Hunde.", False),
        ("Keine 3.", False),
        ("Ich habe keine drei ⁇.", False),
    ],
)
def test_what_counts_as_faithful(text, expected):
    unseen = facts_of("en", "Sadly, a trio of dogs is lacking.")  # the patterns find nothing in it
    assert is_faithful(text, "Ich habe leider keine drei Hunde.", "de", unseen) == expected


def test_a_rephrasing_keeps_names():
    source, free = facts_of("en", "Let me drive Tom's new Toyota."), "Lass mich Toms neuen Toyota fahren."
    texts = ["Gib mir den Toyota von Tom.", "Lass mich Toms Auto fahren.", "Lass mich den Toyota fahren."]
    assert [is_faithful(text, free, "de", source) for text in texts] == [True, False, False]
    assert not is_faithful("Ich kaufe dort.", "Ich kaufe bei eBay.", "de", facts_of("en", "I shop on eBay."))


def test_another_order_loses_less_than_another_word():
    free = "Heute wasche ich den Wagen."
    texts = [free, "Ich wasche heute den Wagen.", "Heute kaufe ich ein Pferd."]
    none, some, much = (lost_letters(text, free) for text in texts)
    assert 0 == none < some < much


def test_a_rephrasing_keeps_its_language_and_register():
    source, free = facts_of("en", "Please check your cable."), "Bitte überprüfen Sie Ihr Kabel."
    texts = [
        "Prüfen Sie Ihr Kabel.",
        "Bitte Kabel prüfen.",
        "Bitte prüf dein Kabel.",
        "Please check your cable.",
    ]
    assert [is_faithful(text, free, "de", source) for text in texts] == [True, True, False, False]
