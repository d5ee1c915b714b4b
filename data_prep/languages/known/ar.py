"""Arabic."""

from data_prep.languages.record import Language, SubtitleLimits

LANGUAGE = Language(
    code="ar",
    name="Arabic",
    three_letter_codes=("ara", "arb"),
    nllb_code="arb_Arab",
    spaced=True,
    sentence_ends=".!؟?…",
    question_marks="؟?",
    negation=r"\b[وف]?(لا|لم|لن|ما|ليس\w*|لست\w*|لسنا|غير|ب?دون|بلا)\b",
    stemmer="arabic",
    subtitle_limits=SubtitleLimits(cps=20),
)
