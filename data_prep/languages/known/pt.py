"""Portuguese."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="pt",
    name="Portuguese",
    three_letter_codes=("por",),
    nllb_code="por_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(não|nunca|jamais|nada|ninguém|nenhuma?|nem|tampouco|sem)\b",
    number_words=numbers_from_two("dois/duas três quatro cinco seis sete oito nove dez onze doze"),
    stemmer="portuguese",
    clause_openers=word_set("e mas ou porque que quando se enquanto"),
    no_break_after=word_set("o a os as um uma de do da dos das em no na ao com por para meu minha seu sua"),
)
