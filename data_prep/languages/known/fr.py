"""French."""

from data_prep.languages.record import Language, Shortenings, any_word, numbers_from_two, word_set

# The annotator adds the forms that need their context, such as "ton", which is also a noun.
TU_PRONOUNS = word_set("tu te toi tes")
VOUS_PRONOUNS = word_set("vous votre vos")

SHORTENINGS = Shortenings(
    wordings={
        r"\bafin de\b": "pour",
        r"\bafin (que\b|qu['’])": r"pour \1",
        r"\bcela\b(?= ne | n['’]| me | m['’]|[.,?!])": "ça",
        r"\bégalement\b(?<!^également)": "aussi",
        r"\bextrêmement\b(?= \w)": "très",
        r"\bapproximativement\b(?= \d)": "environ",
        r"\bde temps en temps\b": "parfois",
        r"\b(?:dès|aussi vite|le plus tôt|le plus vite) (?:que )?possible\b": "au plus vite",
        r"\b(?:téléphone portable|téléphone mobile)\b": "portable",
        r"\bà l['’]heure actuelle\b": "actuellement",
        r"(?<=\d) pour cent\b": " %",
        r"(?<=\d) kilomètres\b": " km",
    }
)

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
    qualifiers=word_set(
        "seulement seul seule moins plus presque peine environ trop assez avant après jusqu depuis dès sauf "
        "contre si ou parce tous toutes chaque toujours parfois souvent rarement probablement dois doit "
        "devons devez doivent devrais devrait devrions devriez faut peux peut pouvons pouvez peuvent "
        "pourrais pourrait pourriez"
    ),
    essential_words=(
        r"(?i:autres?|meilleure?s?|(?:derni|premi)(?:er|ère)s?|principa\w+|uniques?|demie?|tellement|être|par"
        r"|que|qu|qui)|\w+(?= (?:et|ou) )|(?<= et )\w+"
        r"|(?:(?<=\bétai[st] )|(?<=\bsuis )|(?<=\best ))\w+(?=[,.]| !|$)"  # all that follows the copula
    ),
    pronouns=word_set("je j me m moi tu te t toi il elle lui on nous vous ils elles eux"),
    function_words=word_set(
        "le la les l un une des de d du à au aux que qu ce c est suis es sommes êtes sont ai as a avons "
        "avez ont"
    ),
    shortenings=SHORTENINGS,
    relative_length=1.18,
    inflections={
        r"(?<![sxz])$": "s",
        r"(?<=u)$": "x",
        r"(?<=\w\w[dilnrstué])$": "e|es",
        r"ai?l$": "aux",
        r"eu[rx]$": "euse|euses",
        r"teur$": "trice|trices",
        r"if$": "ive|ives",
        r"(?<=[eo])([ln])$": r"\1\1e|\1\1es",
        r"(?<=\w\w)er$": (
            "e|es|ez|ons|ent|é|ée|és|ées|ait|aient|ant|era|erai|eras|erons|erez|eront|erait|ère|ères"
        ),
        r"(?<=\w\w)ir$": "is|it|issez|issons|issent|i|ie|ies|ira|irons|irez|iront",
    },
    verb_ending=r"(?:er|ir|re)$",
    missed_elision=r"(?i)(?<![-\w])(?:le|la|de|du|au|ce|ma|ta|sa) [aeiouéèê]",
    derivations={
        r"(?<=\w{5})e$": "er|ez|é|ée|és|ées",
        r"(?<=\w{4})(?:(?<=ifi)c)?ation$": "er|ez|é|ée|és|ées",
        r"(?<=\w{4})er$": "ation",
    },
    plurals={r"(?<=[sxz])$": "", r"al$": "aux", r"(?<=[ae]u)$": "x", r"$": "s"},
    address_forms={"informal": TU_PRONOUNS, "polite": VOUS_PRONOUNS},
    register_signs={
        "informal": "(?i)" + any_word(TU_PRONOUNS),
        "polite": "(?i)(?<!rendez-)" + any_word(VOUS_PRONOUNS | {"veuillez"}),
    },
    politeness_annotator="data_prep.politeness.fr",
    stemmer="french",
    clause_openers=word_set("et mais ou parce que qui quand si"),
    no_break_after=word_set("le la les un une des de du au à en mon ton son ne"),
)
