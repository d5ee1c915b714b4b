"""Spanish."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="es",
    name="Spanish",
    three_letter_codes=("spa",),
    nllb_code="spa_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(no|nunca|jamás|nada|nadie|ningún|ningun[oa]s?|ni|tampoco|sin)\b",
    number_words=numbers_from_two("dos tres cuatro cinco seis siete ocho nueve diez once doce"),
    qualifiers=word_set(
        "solo sólo solamente menos más casi apenas demasiado antes después hasta desde salvo excepto contra "
        "si o porque todos todas cada siempre quizá quizás probablemente debo debes debe debemos deben "
        "debería puedo puedes puede podemos pueden podría"
    ),
    pronouns=word_set("yo me mí tú te ti él ella le les nosotros nos vosotros os ellos ellas usted ustedes"),
    function_words=word_set("el la los las un una de del a al que"),
    relative_length=1.1,
    address_forms={"informal": word_set("tú te ti contigo tu tus"), "polite": word_set("usted ustedes")},
    politeness_annotator="es.json",
    stemmer="spanish",
    clause_openers=word_set("y pero o porque que cuando si aunque mientras"),
    no_break_after=word_set("el la los las un una de del a al en con por para mi tu su"),
)
