"""Swedish."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="sv",
    name="Swedish",
    three_letter_codes=("swe",),
    nllb_code="swe_Latn",
    spaced=True,
    stemmer="swedish",
)
