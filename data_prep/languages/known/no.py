"""Norwegian."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="no",
    name="Norwegian",
    three_letter_codes=("nor", "nob"),
    nllb_code="nob_Latn",
    spaced=True,
    stemmer="norwegian",
)
