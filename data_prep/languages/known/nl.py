"""Dutch."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="nl",
    name="Dutch",
    three_letter_codes=("nld", "dut"),
    nllb_code="nld_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(niet|niets|niks|geen|nooit|niemand|nergens|noch|nee|zonder)\b",
    number_words=numbers_from_two("twee drie vier vijf zes zeven acht negen tien elf twaalf"),
    stemmer="dutch",
    clause_openers=word_set("en maar of omdat dat als toen want terwijl"),
    no_break_after=word_set("de het een van te in op aan voor met naar bij mijn jouw uw"),
)
