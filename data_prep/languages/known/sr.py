"""Serbian."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="sr",
    name="Serbian",
    three_letter_codes=("srp",),
    nllb_code="srp_Cyrl",
    spaced=True,
    stemmer="serbian",
)
