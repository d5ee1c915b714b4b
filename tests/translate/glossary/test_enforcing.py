"""A glossary's terms reach the translation in the right form, or are reported."""

from unittest import mock

import pytest
from helpers import write
from scripted_model import STORED, scripted

from data_prep.toy import TIMES
from fairseq_control import Budget, Glossary, InputError, Segment, TranslationWarning, Translator
from fairseq_control.translate.drafts import Drafter

ACCOUNT = {"account": "Konto"}
UNUSED = 'the glossary\'s "Konto" could not be used for "account"'
TABLE = {
    # The real source knows the grammar, and the hint copies the term after any article.
    "Open an account.": {
        "Eröffne eine Rechnung.": 0.9,
        "Eröffne ein Konto.": 0.02,
        "Eröffne eine Konto.": 0.0001,
    },
    "Open an Konto.": {"Eröffne eine Konto.": 0.6, "Eröffne ein Konto.": 0.4},
    "The name of your account": {
        "Der Name Ihrer Rechnung": 0.9,
        "Der Name Ihres Kontos": 0.05,
        "Der Name Ihres Konto": 0.001,
    },
    "The name of your Konto": {"Der Name Ihres Konto": 0.6, "Der Name Ihres Kontos": 0.4},
    "All accounts": {"Alle Rechnungen": 0.9, "Alle Konten": 0.01, "Sämtliche Konten": 0.005},
    "All Konten": {"Alle Konten": 0.7, "Sämtliche Konten": 0.3},
    "Your account number": {"Ihre Kontonummer": 0.6, "Ihre Nummer": 0.4},
    "Good morning": {"Guten Morgen": 1},
}


def result(table, text, terms=ACCOUNT, target_lang="de", **fields):
    segment = Segment(text, glossary=Glossary(terms), **fields)
    return scripted(table, target_lang).translate_segments([segment])[0]


@pytest.mark.parametrize("exact", [False, True])
def test_the_sentence_agrees_with_the_term(exact):
    texts = ["Open an account.", "The name of your account", "All accounts"]
    translator = scripted(TABLE, exact=exact)
    assert translator.translate(texts, glossary=ACCOUNT) == [
        "Eröffne ein Konto.",
        "Der Name Ihres Kontos",
        "Alle Konten",
    ]
    assert all("Rechnung" in x for x in translator.translate(texts))


def test_a_sentence_that_lacks_no_term_is_searched_once():
    translator, texts = scripted(TABLE), ["Your account number", "Good morning"]
    assert translator.translate(texts, glossary=ACCOUNT) == ["Ihre Kontonummer", "Guten Morgen"]
    assert sorted(translator.backend.seen) == sorted(texts)


def test_segments_with_one_text_keep_their_own_glossaries():
    glossaries = [Glossary(ACCOUNT), None, Glossary({"account": "Rechnung"})]
    results = scripted(TABLE).translate_segments([Segment("All accounts", glossary=x) for x in glossaries])
    assert [x.text for x in results] == ["Alle Konten", "Alle Rechnungen", "Alle Rechnungen"]


def test_every_entry_of_an_nbest_list_has_the_term():
    lists = scripted(TABLE).nbest(["All accounts", "Your account number"], 3, glossary=ACCOUNT)
    assert [[x.text for x in own] for own in lists] == [
        ["Alle Konten", "Sämtliche Konten"],
        ["Ihre Kontonummer"],
    ]


@pytest.mark.parametrize(
    ("other", "hinted"),
    [
        ("Ich sehe 2 Rechnung Konto nicht", {"Ich sehe 2 Konto nicht": 0.001, "Ich sehe 2 nichts": 1}),
        (
            "Ich sehe 2 Rechnung nicht Konto",
            {"Ich sehe 2 Rechnung nicht Konto": 0.1, "Ich sehe 2 Rechnung nicht": 1},
        ),
        ("Ich sehe 2 Konto Rechnung nicht", {"Ich sehe 2 Konto Rechnung nicht": 1}),
        ("Ich sehe 2 Konto", {"Ich sehe 2 Konto": 1}),
        ("Ich sehe 3 Konto nicht", {"Ich sehe 3 Konto nicht": 1}),
        ("Ich sehe 2 Konto Konto nicht", {"Ich sehe 2 Konto Konto nicht": 1}),
    ],
    ids=["beside its own word", "stuck on", "only added", "no negation", "another number", "twice"],
)
def test_an_unsound_use_is_reported_and_the_free_translation_stays(other, hinted):
    free = "Ich sehe 2 Rechnung nicht"
    found = result(
        {"I don't see 2 account": {free: 1, other: 0.002}, "I don't see 2 Konto": hinted},
        "I don't see 2 account",
    )
    assert (found.text, found.problems) == (free, (UNUSED,))


def test_one_term_is_used_though_another_cannot_be():
    table = {
        "My account, my fee": {"Meine Rechnung, mein Preis": 1, "Mein Konto, mein Preis": 0.05},
        "My Konto, my Gebühr": {"Mein Konto, mein Preis": 1},
    }
    found = result(table, "My account, my fee", ACCOUNT | {"fee": "Gebühr"})
    assert found.text == "Mein Konto, mein Preis"
    assert found.problems == ('the glossary\'s "Gebühr" could not be used for "fee"',)


def test_a_term_that_the_search_loses_is_forced_too():
    table = {
        "My account fee": {"Gebühr der Rechnung": 1, "Preis des Kontos": 0.2, "Gebühr des Kontos": 0.002},
        "My Konto fee": {"Preis des Kontos": 1},
        "My Konto Gebühr": {"Gebühr des Kontos": 1},
    }
    assert result(table, "My account fee", ACCOUNT | {"fee": "Gebühr"}).text == "Gebühr des Kontos"


def test_a_verb_may_part_from_its_particle():
    table = {
        "Select a row": {"Markieren Sie eine Zeile": 1, "Wählen Sie eine Zeile aus": 0.05},
        "Auswählen a row": {"Wählen Sie eine Zeile aus": 0.3, "Auswählen eine Zeile": 0.7},
    }
    assert result(table, "Select a row", {"select": "auswählen"}).text == "Wählen Sie eine Zeile aus"


def test_a_noun_is_not_forced_on_a_verb():
    table = {"I want to drink": {"Ich will trinken": 1}, "I want to Getränk": {"Ich will Getränk": 1}}
    translator = scripted(table)
    with pytest.warns(TranslationWarning, match='"Getränk" could not be used'):
        assert translator.translate("I want to drink", glossary={"drink": "Getränk"}) == "Ich will trinken"
    assert translator.backend.seen == ["I want to drink"]


def test_a_french_article_is_elided():
    table = {
        "In the email": {"Dans le courriel": 1, "Dans le e-mail": 0.1, "Dans l'e-mail": 0.05},
        "In the e-mail": {"Dans le e-mail": 0.6, "Dans l'e-mail": 0.4},
    }
    assert result(table, "In the email", {"email": "e-mail"}, "fr").text == "Dans l'e-mail"


def test_a_model_without_capitals_uses_a_term():
    translator = scripted({"All accounts": {"alle rechnungen": 1}, "All konten": {"alle konten": 1}})
    translator.backend.table["All accounts"]["alle konten"] = 0.01
    translator.backend.words.is_lower_cased = True
    assert translator.translate("All accounts", glossary=ACCOUNT) == "alle konten"


def test_placeholders_tags_and_capitals_come_through():
    table = TABLE | {
        "All accounts of Tom": {"Alle Rechnungen von Tom": 1, "Alle Konten von Tom": 0.01},
        "All Konten of Tom": {"Alle Konten von Tom": 1},
    }
    assert result(table, "All accounts of {account}").text == "Alle Konten von {account}"
    assert result(table, "<b>All accounts</b>").text == "<b>Alle Konten</b>"
    assert result(table, "ALL ACCOUNTS").text == "ALLE KONTEN"


def test_a_kept_term_outranks_the_glossary():
    found = result({"Open Account Hub": {"Starte Account Hub": 1}}, "Open Account Hub", keep=["Account Hub"])
    assert (found.text, found.problems) == ("Starte Account Hub", ())


def test_a_term_that_the_model_cannot_read_is_reported():
    found = result({"Ask Tom": {"Frage Tom": 1}}, "Ask R&D", {"R&D": "Forschung"})
    assert (found.text, found.problems) == (
        "Frage R&D",
        ('the glossary\'s "Forschung" could not be used for "R&D"',),
    )


@pytest.mark.parametrize(
    "translations",
    [{"Zwei Benachrichtigungen": 1}, {"Zwei Benachrichtigungen": 0.55, "Zwei Hinweise": 0.45}],
    ids=["by a pattern", "by the model"],
)
def test_a_rephrasing_keeps_the_term(translations):
    table, budget = {"Two notifications": translations}, Budget(0, 14)
    assert result(table, "Two notifications", {}, budget=budget).is_rephrased
    found = result(table, "Two notifications", {"notification": "Benachrichtigung"}, budget=budget)
    assert found.text == "Zwei Benachrichtigungen" and "does not fit" in found.problems[0]


def test_a_shortened_source_is_searched_with_its_terms():
    table = {
        "We really need an account.": {
            "Wir brauchen wirklich eine Rechnung.": 1,
            "Wir brauchen wirklich ein Konto.": 0.1,
        },
        "We really need an Konto.": {"Wir brauchen wirklich ein Konto.": 1},
        "We need an account.": {"Wir brauchen eine Rechnung.": 1, "Wir brauchen ein Konto.": 0.1},
        "We need an Konto.": {"Wir brauchen ein Konto.": 1},
    }
    found = result(table, "We really need an account.", budget=Budget(0, 28))
    assert (found.text, found.free) == ("Wir brauchen ein Konto.", "Wir brauchen wirklich ein Konto.")


def test_a_file_for_other_languages_is_refused(tmp_path):
    path, translator = write(tmp_path / "terms.csv", ["de;en", "Konto;account"]), scripted(TABLE)
    assert translator.translate("All accounts", glossary=path) == "Alle Konten"
    with pytest.raises(InputError, match="the glossary is from de to en, but the model is from en to de"):
        translator.translate("All accounts", glossary=Glossary(ACCOUNT, ("de", "en")))


def test_a_trained_model_obeys_a_glossary_and_a_dial_together():
    """The model writes "jetzt" or "in diesem Moment" at random, and has never read a German word."""
    translator = Translator.load(STORED, threads=1)
    glossary = Glossary({word: long for word, (_, long) in TIMES.items()})
    requests = [translator.parser.parse(f"politeness={x}") for x in ("polite", "informal")]
    segments = [Segment(f"You need Tom's car {x}.", y, glossary=glossary) for x in TIMES for y in requests]

    def used():
        results = translator.translate_segments(segments)
        for segment, found in zip(segments, results, strict=True):
            assert ("Sie" in found.text) == (segment.request == requests[0])
            assert any(x in found.text.lower() for x in map(str.lower, glossary.values())) != bool(
                found.problems
            )
        return sum(not x.problems for x in results)

    count = used()
    with mock.patch.object(Drafter, "redraft", lambda _, drafts, *rest: [[] for _ in drafts]):
        assert count >= used() + 4
