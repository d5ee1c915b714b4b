"""Which rephrasings are accepted."""

import pytest

from data_prep.languages import language
from data_prep.politeness.learned.training import learn
from fairseq_control.translate.fitting.checks import Change, Checker, Omitted, can_check

SOURCE = "Sadly, Anna must not give Tom at least three old dogs, you know."
FREE = "Anna darf Tom leider nicht mindestens drei alte Hunde geben."


def change(text, free=FREE, source=SOURCE, lang="de", omitted=0):
    return Checker(source, free, language(lang)).change(text, Omitted(omitted))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anna darf Tom nicht mindestens drei alte Hunde geben.", Change.OMISSION),
        ("Anna darf dem Tom nicht mindestens drei alte Hunde geben.", Change.GRAMMAR),
        ("Anna darf Tom nicht mindestens 3 alte Hunde geben.", Change.WORDING),
        ("Anna darf Tom nicht mindestens drei Hunde geben.", None),  # lacks more than the source does
        ("Anna darf Tom leider mindestens drei alte Hunde geben.", None),
        ("Anna darf Tom leider nicht drei alte Hunde geben.", None),
        ("Anna darf Tom leider nicht mindestens alte Hunde geben.", None),
        ("Anna muss Tom nicht mindestens drei alte Hunde geben.", None),
        ("Anna darf leider nicht mindestens drei alte Hunde geben.", None),
        ("Tom darf Anna nicht mindestens drei alte Hunde geben.", None),
        ("Anna darf Tom nicht mindestens drei alte Hunde geben?", None),
        ("Anna darf Tom nicht mindestens drei alte dogs geben.", None),
        ("Anna darf Tom nicht mindestens drei alte Hunde ⁇ geben.", None),
    ],
)
def test_what_may_change_when_the_source_lacks_one_word(text, expected):
    assert change(text, omitted=1) == expected


def test_nothing_is_left_out_of_a_full_source():
    assert change("Anna darf Tom nicht mindestens drei alte Hunde geben.") is None
    assert change("Neue Methode", "Hinzufügen einer neuen Methode", "Add a new method") is None
    assert change("Spielt bis es dunkel ist.", "Spielt, bis es dunkel ist.", "Play until dark.") is None


def test_who_does_what_and_the_register_stay():
    source, free = "Can we check your cable?", "Können wir Ihr Kabel überprüfen?"
    assert change("Können wir Ihr Kabel prüfen?", free, source) == Change.WORDING
    assert change("Können wir dein Kabel prüfen?", free, source) is None
    assert change("Können sie Ihr Kabel prüfen?", free, source) is None


def test_a_learned_annotator_keeps_the_register():
    source, free = "Can you check the cable?", "¿Puede comprobar su cable?"
    assert change("¿Puede revisar su cable?", free, source, "es") == Change.WORDING
    assert change("¿Puede revisar tu cable?", free, source, "es") is None
    # It labels neither of these commands, so it cannot tell that one is polite and the other informal.
    assert change("Mira el cable.", "Observe el cable.", "Look at the cable.", "es") is None


def test_a_users_annotator_replaces_that_of_the_language():
    rules = learn([(f"Mire el cable {n}, señor.", f"Mire el cable {n}, tío.") for n in range(20)]).stored()
    source, free = "Sir, you have the cable.", "Tiene el cable, señor."
    checker = Checker(source, free, language("es"), rules)
    assert checker.change("Lleva el cable, señor.", Omitted()) == Change.WORDING
    assert checker.change("Tiene el cable, tío.", Omitted()) is None
    assert change("Tiene el cable, tío.", free, source, "es") == Change.WORDING


def test_a_negation_stays_in_any_language():
    source, free = "I really don't want to go.", "Realmente no quiero ir."
    assert change("No quiero ir.", free, source, "es", omitted=1) == Change.OMISSION
    assert change("Realmente quiero ir.", free, source, "es", omitted=1) is None
    # Another ending may be another person.
    assert change("No quiere ir.", free, source, "es", omitted=1) is None
    assert not can_check(language("xx"))
    assert change("Quiero ir.", "No quiero ir.", source, "xx", omitted=1) is None
