"""Tamil."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="ta",
    name="Tamil",
    three_letter_codes=("tam",),
    nllb_code="tam_Taml",
    spaced=True,
    stemmer="tamil",
)
