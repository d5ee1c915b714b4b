"""Japanese."""

from data_prep.languages.record import Language, SubtitleLimits, numbers_from_two

LANGUAGE = Language(
    code="ja",
    name="Japanese",
    three_letter_codes=("jpn",),
    nllb_code="jpn_Jpan",
    spaced=False,
    sentence_ends="。！？!?…",
    question_marks="？?",
    sentence_separator="",
    word_splitter="sudachi",
    negation="な(い|かっ|く|けれ|きゃ)|無[いかく]|ません|ず[に、]|いいえ|るな[。!]",
    number_words=numbers_from_two("二 三 四 五 六 七 八 九 十 十一 十二"),
    address_forms={},  # the verb shows the register
    register_signs={
        "informal": r"(?<!く)だ(った|ろう?)?[よねなぞ]*[。！？!?]",
        "polite": r"(です|でした|でしょう|ます|ました|ません|ましょう|ください)[かよね]*[。！？!?]",
    },
    politeness_annotator="data_prep.politeness.ja",
    bleu_tokenizer="ja-mecab",
    monotonicity_steps=(0, 0.1, 0.2, 0.3, 0.45),  # its usual order is far from that of English
    subtitle_limits=SubtitleLimits(cps=4, line_chars=13),
)
