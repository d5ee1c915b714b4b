import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.politeness import precision_and_recall
from data_prep import politeness

ROOT = Path(__file__).parents[3]
LINES = {
    "informal": """
        Tu ranges le grenier ? | Le voisin t'appelle. | Ce kayak est à toi. | Ton vélo rouille.
        Ta soupe refroidit. | Voici tes moufles. | Ce bol est le tien. | Je préfère les tiennes.
        Un radis, s'il te plaît. | Viens ! | Léa, viens voir le héron. | N'arrose pas le cactus.
        Prête-moi la pelle. | Vas-y doucement. | S'il grêle, ferme la serre. | Ton rendez-vous est annulé.
        Est-ce ton tracteur ? | Toi et ta sœur, vous ramez. | Ne le lui répète jamais.
    """,
    "polite": """
        Vous rangez le grenier ? | Votre vélo rouille. | Voici vos moufles. | Ce bol est le vôtre.
        Un radis, s'il vous plaît. | Venez ! | Léa, venez voir le héron. | N'arrosez pas le cactus.
        Faites chauffer le four. | Ne dites rien au facteur. | Vous rendez-vous au moulin ?
        Rendez-vous compte du prix ! | Baissez le ton. | Vous ramez tous les deux.
    """,
    "unknown": """
        J'ai rendez-vous au moulin. | Rendez-vous au moulin. | Le ton monte au marché. | Il change de ton.
        Chacun rêve d'un chez-soi. | Il a assez de radis. | Son nez pèle. | Chez moi, il grêle.
        Y a-t-il des radis ? | Où va-t'il ? | Le merle s'est tu. | Elle a tu son projet. | Je tiens la pelle.
        Il faut que le nœud tienne. | Lopez a marqué. | On attend M. Sanchez. | Le cessez-le-feu dure.
        Il entre, ferme la serre et repart. | Allons-y. | Ne pas arroser. | Reste-t-il des radis ?
        Sommes-nous au moulin ? | Les confitures sont faites. | Je te parle de votre serre. | Quelle tête !
    """,
}
CASES = [
    (level, line.strip())
    for level, text in LINES.items()
    for row in text.strip().splitlines()
    for line in row.split("|")
]

word_salad = st.lists(
    st.sampled_from(sorted({word for _, line in CASES for word in line.split()} | set(",.?!«»-'")))
).map(" ".join)


def label(target, source=""):
    return politeness.label("fr", [target], [source])[0]


def test_levels_are_those_of_german():
    assert politeness.levels("fr") == politeness.levels("de")


@pytest.mark.parametrize(("level", "french"), CASES)
def test_cases(level, french):
    assert label(french) == level


@pytest.mark.parametrize(
    ("french", "command", "other"),
    [
        ("Arrose le cactus.", "Water the cactus.", "It waters the cactus."),
        ("Arrose le cactus.", "Water the cactus.", "Riega el cactus."),
        ("Avant la nuit, ferme la serre.", "Before night, close the greenhouse.", "He closes it at night."),
    ],
)
def test_the_source_finds_imperatives(french, command, other):
    assert (label(french, command), label(french, other), label(french)) == ("informal", "unknown", "unknown")


@given(st.text() | word_salad, st.text() | st.just("Please stay."))
def test_any_text_gets_a_level(target, source):
    assert label(target, source) in politeness.levels("fr")


@given(
    st.sampled_from(CASES),
    st.sampled_from([" ", "\u00a0", "\u202f", "\t", "  "]),
    st.sampled_from("'’"),
    st.sampled_from(["{}", "- {}", "« {} »", "<i>{}</i>"]),
    st.sampled_from(["NFC", "NFD"]),
)
def test_typography_changes_nothing(case, space, apostrophe, frame, form):
    level, french = case
    typeset = frame.format(french).replace(" ", space).replace("'", apostrophe)
    assert label(unicodedata.normalize(form, typeset)) == level


def test_precision_and_recall():
    assert precision_and_recall("aabb", "aaab", "a") == "2/3 (66.7%), 2/2 (100.0%)"
