"""French."""

from data_prep.languages.record import Language, any_word, numbers_from_two, word_set

# The annotator adds the forms that need their context, such as "ton", which is also a noun.
TU_PRONOUNS = word_set("tu te toi tes")
VOUS_PRONOUNS = word_set("vous votre vos")

LANGUAGE = Language(
    code="fr",
    name="French",
    three_letter_codes=("fra", "fre"),
    nllb_code="fra_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(ne|pas|jamais|rien|aucune?|ni|non|sans)\b|\bn['’]",
    number_words=numbers_from_two("deux trois quatre cinq six sept huit neuf dix onze douze"),
    address_forms={"informal": TU_PRONOUNS, "polite": VOUS_PRONOUNS},
    register_signs={
        "informal": "(?i)" + any_word(TU_PRONOUNS),
        "polite": "(?i)(?<!rendez-)" + any_word(VOUS_PRONOUNS),
    },
    politeness_annotator="data_prep.politeness.fr",
    stemmer="french",
    clause_openers=word_set("et mais ou parce que qui quand si"),
    no_break_after=word_set("le la les un une des de du au à en mon ton son ne"),
)
