"""Indonesian."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="id",
    name="Indonesian",
    three_letter_codes=("ind",),
    nllb_code="ind_Latn",
    spaced=True,
    stemmer="indonesian",
)
