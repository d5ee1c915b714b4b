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
    qualifiers=word_set(
        "doar numai puțin puţin mult aproape abia aproximativ prea înainte după până decât împotriva dacă "
        "sau deoarece toți toţi toate fiecare mereu întotdeauna probabil trebuie trebui pot poți poţi poate "
        "putem puteți puteţi putea"
    ),
    pronouns=word_set("eu mă îmi mine tu te îți îţi tine el ea îl îi noi ne voi vă ei ele dumneavoastră"),
    function_words=word_set("un o de să că"),
    relative_length=1.1,
    stemmer="romanian",
    clause_openers=word_set("și şi dar sau că care când dacă deoarece"),
    no_break_after=word_set("un o de la în pe cu din pentru să"),
)
