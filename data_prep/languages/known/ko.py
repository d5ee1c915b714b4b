"""Korean."""

from data_prep.languages.record import Language, SubtitleLimits

LANGUAGE = Language(
    code="ko",
    name="Korean",
    three_letter_codes=("kor",),
    nllb_code="kor_Hang",
    spaced=True,
    address_forms={},  # the verb shows the register
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"않|없|아[니닌닙냐녜]|(?<!잘)못|\b안(\b|돼|되|됩)|지 ?(마|말)",
    subtitle_limits=SubtitleLimits(cps=12, line_chars=16),
)
