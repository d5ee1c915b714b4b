"""Chinese."""

from data_prep.languages.record import Language, SubtitleLimits, numbers_from_two, word_set

LANGUAGE = Language(
    code="zh",
    name="Chinese",
    three_letter_codes=("zho", "chi", "cmn"),
    nllb_code="zho_Hans",
    spaced=False,
    nllb_variants={"hans": "zho_Hans"} | dict.fromkeys(("hant", "tw", "hk", "mo"), "zho_Hant"),
    sentence_ends="。！？!?…",
    question_marks="？?",
    sentence_separator="",
    negation="[不没沒无無勿]|未(?![来來])|非(?![常洲])|(?<![特告区區分性个個级級类類识識差])[别別](?![人的])",
    number_words=numbers_from_two("二/两/兩 三 四 五 六 七 八 九 十 十一 十二"),
    address_forms={"informal": word_set("你"), "polite": word_set("您")},
    register_signs={"informal": "(?<!迷)你(?![们們好])", "polite": "您"},
    bleu_tokenizer="zh",
    subtitle_limits=SubtitleLimits(cps=9, line_chars=16),
)
