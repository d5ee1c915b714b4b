"""Thai."""

from data_prep.languages.record import Language, SubtitleLimits

LANGUAGE = Language(
    code="th",
    name="Thai",
    three_letter_codes=("tha",),
    nllb_code="tha_Thai",
    spaced=False,
    sentence_ends="",  # only a space separates sentences
    question_marks="",
    negation="ไม่|มิได้|อย่า(?!ง)|ห้าม|ไร้",
    subtitle_limits=SubtitleLimits(line_chars=35),
)
