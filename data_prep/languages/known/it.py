"""Italian."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="it",
    name="Italian",
    three_letter_codes=("ita",),
    nllb_code="ita_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(no|non|mai|niente|nulla|nessun[oa]?|né|neanche|nemmeno|neppure|senza)\b",
    number_words=numbers_from_two("due tre quattro cinque sei sette otto nove dieci undici dodici"),
    stemmer="italian",
    clause_openers=word_set("e ma o perché che quando se mentre"),
    no_break_after=word_set("il lo la i gli le un uno una di del della a al alla da in nel con su per"),
)
