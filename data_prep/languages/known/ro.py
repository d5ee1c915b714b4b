"""Romanian."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="ro",
    name="Romanian",
    three_letter_codes=("ron", "rum"),
    nllb_code="ron_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(nu|nici|niciun\w*|nicio|niciodată|nimic|nimeni|nicăieri|fără)\b|\bn-",
    number_words=numbers_from_two(
        "doi/două trei patru cinci șase/şase șapte/şapte opt nouă zece unsprezece doisprezece/douăsprezece"
    ),
    stemmer="romanian",
    clause_openers=word_set("și şi dar sau că care când dacă deoarece"),
    no_break_after=word_set("un o de la în pe cu din pentru să"),
)
