"""The characters that a model lacks come back from the words around them, or stay unknown."""

import pkgutil
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.languages import spelling
from data_prep.languages.letters import spelling_of

T5_LACKS = "ÄÖæëïœÿÀÂÆÇÈÊËÏÔŒÙÛŸĂȘȚŞŢ‚‹›§½×íúñ"
T5_HAS = frozenset(map(chr, range(0x2100))) - set(T5_LACKS)
LANGUAGES = [module.name for module in pkgutil.iter_modules(spelling.__path__)]


def tidied(text, lang, writable=T5_HAS):
    found = spelling_of(lang)
    return found.replace_stand_ins(found.restore_unknown(text, writable), writable)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "Öffnen Sie die Tür"),
        ("de-AT", "Ältere Ärzte aus Österreich kaufen Öl (Öko-Äpfel) am Ölteppich."),
        ("de", "Sie KÖNNEN die GRÖSSE SPÄTER WÄHLEN."),
        ("de", "Siehe § 12 Absatz 3. Er sagte: „Das heißt ‚leben‘.“"),
        ("fr", "À quelle heure ? Ça va. Êtes-vous là ? Il a dit : « À demain »."),
        ("fr", "Œuvre : une sœur naïve, un œuf, du maïs et un chef-d'œuvre à Noël. Œufs"),
        ("fr", "Âge : le Moyen Âge. Être égoïste. Ôtez-le, l'ambiguïté est aiguë."),
        ("fr", "ÉTAT : DÉJÀ REÇU APRÈS LA FÊTE, MISE À JOUR, CŒUR, OÙ, BIENTÔT"),
        ("fr", "Ô mon Dieu ! À mon avis."),
        ("ro", "Și Țara? Știu. Ăsta e. DESCHIDEȚI DUPĂ"),
    ],
)
def test_characters_are_restored(lang, text):
    masked = re.sub(f"[{T5_LACKS}]", "⁇", text)
    assert tidied(masked, lang) == text != masked


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("fr", "⁇l'école, ⁇quelle heure, ⁇ffnen"),
        ("de", "⁇ quelle heure ? ⁇a va, na⁇ve soeur"),
        ("es", "⁇ffnen, ⁇a va, soeur"),
        ("../fr", "⁇a va"),
        ("de", "Garc⁇a, 3 ⁇ 4, die ⁇Länder"),
        ("fr", "Espa⁇a, 3 ⁇ 4, plus ⁇ 5 ans"),
        ("fr", "A-t-il un coefficient à Coeur d'Alene ? Le plan A la gêne."),
    ],
)
def test_what_the_language_cannot_tell_stays(lang, text):
    assert tidied(text, lang) == text


def test_plain_letters_give_way_to_those_that_the_model_lacks():
    assert tidied("Oeuvres. A propos, Etes-vous ma soeur ? Ca va, un oeil.", "fr") == (
        "Œuvres. À propos, Êtes-vous ma sœur ? Ça va, un œil."
    )


def test_a_model_that_has_the_letter_is_left_alone():
    assert tidied("⁇uvre, soeur, na⁇ve", "fr", T5_HAS | set("Œœ")) == "⁇uvre, soeur, naïve"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_listed_word_has_a_letter_to_restore(lang):
    words = spelling_of(lang).words.split()
    assert words and not [
        x for x in words if x.isascii() or not re.fullmatch(r"\*?\w+\*?", x) or not x.islower()
    ]


@given(st.sampled_from(LANGUAGES), st.lists(st.sampled_from([*"⁇⁇⁇ .'‘«aeluAİß5", "ff", "tes"])).map("".join))
def test_only_unknown_symbols_change_and_only_into_what_the_model_lacks(lang, text):
    restored = spelling_of(lang).restore_unknown(text, T5_HAS)
    assert all(a == b or (a == "⁇" and b not in T5_HAS) for a, b in zip(text, restored, strict=True))


def test_french_misspellings_are_repaired_and_their_like_is_kept():
    assert spelling_of("fr").repaired("Sais ta adresse.") == "Saisis ton adresse."
    for text in "Sais-tu le nom ?", "Je sais ta onzième idée.", "Il monta au ciel.", "Sais pas.":
        assert spelling_of("fr").repaired(text) == text
