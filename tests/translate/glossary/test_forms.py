"""The forms in which a translation may have a term."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.languages import language
from fairseq_control.translate.glossary.forms import plural_of, uses


@pytest.mark.parametrize(
    ("lang", "term", "good", "bad"),
    [
        (
            "de",
            "Konto",
            "Kontos|Konten|Kontonummer|Benutzerkonten|PayPal-Konto",
            "Kontrolle|Skonto|Kontor|konto",
        ),
        ("de", "Ort", "Orten|Ortsname", "Wort|Passwort"),
        ("de", "Verkaufskanal", "Verkaufskanälen", "Kanal"),
        ("de", "Bestellung", "Bestellnummer|bestellen", "Stellung"),
        ("de", "Straße", "Strassen", "Strauß"),
        ("de", "hinzufügen", "hinzugefügt|hinzuzufügen|Fügen Sie es hinzu", "fügen|Fügen Sie es, hinzu"),
        ("de", "mobiles Gerät", "Mobiles Gerät|mobiles Geräts", "Gerät"),
        ("de", "GitHub", "GitHub", "Github"),
        ("fr", "canal de vente", "canaux de vente|Canal de vente", "canal"),
        ("fr", "événement", "l'événement|Événements", "avènement"),
        ("en", "delete", "deletes|deleted|deleting", "delegate"),
        ("ru", "запись", "записи|записями", "запас"),
        ("ja", "口座", "新しい口座を", "口"),
    ],
)
def test_what_counts_as_a_use(lang, term, good, bad):
    counts = [len(uses(term, text, language(lang))) for text in f"{good}|{bad}".split("|")]
    assert counts == [1] * len(good.split("|")) + [0] * len(bad.split("|"))


def test_plurals():
    singulars, plurals = (
        "Konto Rechnung Seite Fehler Sitzplatz Ticket",
        "Konten Rechnungen Seiten Fehler Sitzplätze Tickets",
    )
    assert [plural_of(x, language("de")) for x in singulars.split()] == plurals.split()


@given(st.text("aeKnsß -'.+(\\座", min_size=1, max_size=8), st.sampled_from(["de", "fr", "en", "ja", "xx"]))
def test_a_term_is_a_use_of_itself(term, lang):
    if (term := " ".join(term.split())).strip(" -"):
        assert uses(term, f"! {term} !", language(lang))
