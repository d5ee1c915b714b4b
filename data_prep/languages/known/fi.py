"""Finnish."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="fi",
    name="Finnish",
    three_letter_codes=("fin",),
    nllb_code="fin_Latn",
    spaced=True,
    stemmer="finnish",
)
