"""German."""

from data_prep.languages.record import Language, any_word, numbers_from_two, word_set

DU_PRONOUNS = word_set(
    "du dich dir dein deine deinem deinen deiner deines deins deinige deinigen deinetwegen deinetwillen "
    "deinerseits deinesgleichen euch euer eure eurem euren eurer eures euers euere euerem eueren euerer "
    "eueres eurige eurigen euretwegen euretwillen eurerseits euresgleichen"
)
SIE_PRONOUNS = word_set(
    "sie ihnen ihr ihre ihrem ihren ihrer ihres ihrige ihrigen ihretwegen ihretwillen ihrerseits "
    "ihresgleichen"
)

LANGUAGE = Language(
    code="de",
    name="German",
    three_letter_codes=("deu", "ger"),
    nllb_code="deu_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(nichts?|kein\w*|nie|niemals|niemand\w*|nirgend\w+|weder|nein|ohne)\b",
    number_words=numbers_from_two("zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"),
    address_forms={"informal": DU_PRONOUNS, "polite": SIE_PRONOUNS},
    register_signs={
        "informal": "(?i)" + any_word(DU_PRONOUNS),
        # Only a capital inside a sentence tells these forms from "she" and "they".
        "polite": r"(?<=[\w,] )(?=[A-Z][a-z])(?i:" + any_word(SIE_PRONOUNS | {"ihrs"}) + ")",
    },
    politeness_annotator="data_prep.politeness.de",
    stemmer="german",
    clause_openers=word_set("und aber oder weil dass wenn als ob denn sondern"),
    no_break_after=word_set(
        "der die das den dem des ein eine einen einem einer mein meine meinen dein deine sein seine zu zum "
        "zur in im an am von vom für mit bei nach"
    ),
)
