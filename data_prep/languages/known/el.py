"""Greek."""

from data_prep.languages.record import Language

LANGUAGE = Language(
    code="el",
    name="Greek",
    three_letter_codes=("ell", "gre"),
    nllb_code="ell_Grek",
    spaced=True,
    stemmer="greek",
)
