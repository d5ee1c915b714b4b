"""The learned annotators that come with the package, on model-written lines."""

import sys

import pytest
from helpers import run
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.learned_politeness import SHIPPED, UNADDRESSED
from benchmarks.politeness import read_cases
from data_prep import politeness

SOURCES = ["Can you give me your order number?", "I will send you the invoice today.", "Do you have a dog?"]
CONTRASTS = {
    "es": [
        ("¿Puede darme su número de pedido?", "¿Puedes darme tu número de pedido?"),
        ("Le enviaré la factura hoy.", "Te enviaré la factura hoy."),
        ("¿Tiene perro?", "¿Tienes perro?"),
    ],
    "it": [
        ("Può darmi il suo numero d'ordine?", "Puoi darmi il tuo numero d'ordine?"),
        ("Le invierò la fattura oggi.", "Ti invierò la fattura oggi."),
        ("Ha un cane?", "Hai un cane?"),
    ],
    "nl": [
        ("Kunt u mij uw bestelnummer geven?", "Kun je me je bestelnummer geven?"),
        ("Ik stuur u vandaag de factuur.", "Ik stuur je vandaag de factuur."),
        ("Heeft u een hond?", "Heb jij een hond?"),
    ],
    "pt": [
        ("Pode dar-me o seu número de encomenda?", "Podes dar-me o teu número de encomenda?"),
        ("Vou enviar-lhe a fatura hoje.", "Vou enviar-te a fatura hoje."),
        ("Tem um cão?", "Tens um cão?"),
    ],
}


@pytest.mark.parametrize("lang", SHIPPED)
def test_both_registers_with_and_without_the_source(lang):
    for level, lines in zip(("polite", "informal"), zip(*CONTRASTS[lang], strict=True), strict=True):
        assert politeness.label(lang, lines, SOURCES) == politeness.label(lang, lines) == [level] * 3
    assert "CoCoA-MT" in politeness.learned_annotator(lang).credit


@pytest.mark.parametrize("lang", SHIPPED)
def test_the_source_keeps_labels_from_lines_that_address_nobody(lang):
    cases = read_cases(UNADDRESSED)
    labels = politeness.label(lang, [x[2 + SHIPPED.index(lang)] for x in cases], [x[1] for x in cases])
    assert labels.count("unknown") >= len(cases) - 1


def test_an_informal_form_prevails_over_a_third_person():
    assert politeness.label("es", ["¿Has visto su coche?"], ["Have you seen her car?"]) == ["informal"]


@given(st.text(), st.text())
def test_any_text_gets_a_level(target, source):
    assert politeness.label("pt-PT", [target], [source])[0] in politeness.levels("pt")


def test_labelling_imports_nothing_heavy():
    code = "import sys, data_prep.politeness as p; print(p.label('es', ['Tú']), *sys.modules)"
    found = run(sys.executable, "-c", code).stdout.split()
    assert found[0] == "['informal']" and not {"numba", "numpy", "spacy", "torch"} & set(found)
