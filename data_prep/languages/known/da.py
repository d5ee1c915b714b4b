"""Danish."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="da",
    name="Danish",
    three_letter_codes=("dan",),
    nllb_code="dan_Latn",
    spaced=True,
    stemmer="danish",
)
