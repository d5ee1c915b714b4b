"""Lithuanian."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="lt",
    name="Lithuanian",
    three_letter_codes=("lit",),
    nllb_code="lit_Latn",
    spaced=True,
    stemmer="lithuanian",
)
