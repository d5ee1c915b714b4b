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
    qualifiers=word_set(
        "solo soltanto almeno meno più quasi appena circa troppo prima dopo fino finché tranne contro se o "
        "perché tutti tutte ogni sempre forse probabilmente devo devi deve dobbiamo dovete devono dovrebbe "
        "posso puoi può possiamo potete possono potrebbe"
    ),
    pronouns=word_set("io mi me tu ti te lui lei gli noi ci voi vi loro"),
    function_words=word_set("il lo la i le l un uno una di del della a al che"),
    relative_length=1.1,
    address_forms={"informal": word_set("tu te ti tuo tua tuoi tue"), "polite": word_set("lei")},
    politeness_annotator="it.json",
    stemmer="italian",
    clause_openers=word_set("e ma o perché che quando se mentre"),
    no_break_after=word_set("il lo la i gli le un uno una di del della a al alla da in nel con su per"),
)
