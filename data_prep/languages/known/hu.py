"""Hungarian."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="hu",
    name="Hungarian",
    three_letter_codes=("hun",),
    nllb_code="hun_Latn",
    spaced=True,
    stemmer="hungarian",
)
