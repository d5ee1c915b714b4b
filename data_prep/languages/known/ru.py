"""Russian."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="ru",
    name="Russian",
    three_letter_codes=("rus",),
    nllb_code="rus_Cyrl",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(не|нет|ни|нельзя|никогда|никто|нико(го|му)|ничто|ничего|нигде|никуда|никак\w*|без)\b",
    number_words=numbers_from_two(
        "два/две/двух/двум/двумя три/трёх/трех/трём/трем/тремя "
        "четыре/четырёх/четырех/четырём/четырем/четырьмя пять/пяти/пятью шесть/шести/шестью семь/семи "
        "восемь/восьми девять/девяти десять/десяти одиннадцать/одиннадцати двенадцать/двенадцати"
    ),
    stemmer="russian",
    clause_openers=word_set("и а но или что чтобы если когда потому"),
    no_break_after=word_set("в на с к у о по из за от до для не"),
)
