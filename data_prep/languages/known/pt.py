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
    qualifiers=word_set(
        "só apenas somente menos mais quase cerca demais antes depois após até desde exceto contra se ou "
        "porque todos todas cada sempre talvez provavelmente devo deves deve devemos devem deveria posso "
        "podes pode podemos podem poderia"
    ),
    pronouns=word_set("eu me mim tu te ti você vocês ele ela lhe nós eles elas"),
    function_words=word_set("o a os as um uma de do da que"),
    relative_length=1.08,
    address_forms={"informal": word_set("tu te ti contigo teu tua teus tuas"), "polite": word_set("você")},
    politeness_annotator="pt.json",
    stemmer="portuguese",
    clause_openers=word_set("e mas ou porque que quando se enquanto"),
    no_break_after=word_set("o a os as um uma de do da dos das em no na ao com por para meu minha seu sua"),
)
