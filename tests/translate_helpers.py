"""Fixtures and strategies that the tests of translating share."""

import pytest
from helpers import read
from hypothesis import settings
from hypothesis import strategies as st

from fairseq_control import Translator

few = settings(max_examples=60)


PIECES = [
    *("We rent", "boat", "TOM: ", "Zoë", "Mr.", "1,000", "5 €", "AT&T", "{x}", "%s", "www.a.de", "😀", "船"),
    *("<i>", "</i>", "<v Tom>", "{\\an8}", "&amp;", "...", "- ", ">>", "♪", "\u200e", "\ufeff", "\u2028"),
    *" \n\r\t.!?,:\"'’()[]<>—\\",
]


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator.load(toy_model)


@pytest.fixture(scope="module")
def sources(toy_corpus):
    return read(toy_corpus / "test.en")
