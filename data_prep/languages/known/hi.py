"""Hindi."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="hi",
    name="Hindi",
    three_letter_codes=("hin",),
    nllb_code="hin_Deva",
    spaced=True,
    stemmer="hindi",
)
