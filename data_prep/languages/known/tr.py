"""Turkish."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="tr",
    name="Turkish",
    three_letter_codes=("tur",),
    nllb_code="tur_Latn",
    spaced=True,
    stemmer="turkish",
)
