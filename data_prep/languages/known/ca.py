"""Catalan."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="ca",
    name="Catalan",
    three_letter_codes=("cat",),
    nllb_code="cat_Latn",
    spaced=True,
    stemmer="catalan",
)
