"""German."""

from data_prep.languages.record import (
    Language,
    Shortenings,
    any_word,
    not_after,
    numbers_from_two,
    one_of,
    word_set,
)

DU_PRONOUNS = word_set(
    "du dich dir dein deine deinem deinen deiner deines deins deinige deinigen deinetwegen deinetwillen "
    "deinerseits deinesgleichen euch euer eure eurem euren eurer eures euers euere euerem eueren euerer "
    "eueres eurige eurigen euretwegen euretwillen eurerseits euresgleichen"
)
SIE_PRONOUNS = word_set(
    "sie ihnen ihr ihre ihrem ihren ihrer ihres ihrige ihrigen ihretwegen ihretwillen ihrerseits "
    "ihresgleichen"
)

NUMBERS = numbers_from_two("zwei drei vier fünf sechs sieben acht neun zehn elf zwölf")
LARGER_NUMBERS = {"fünfzehn": 15, "zwanzig": 20, "dreißig": 30, "vierzig": 40, "fünfzig": 50, "sechzig": 60}
UNITS = one_of(
    "Sekunden Minuten Stunden Tagen? Wochen Monaten? Jahren? Uhr Euro Dollar Prozent "
    "Kilometern? Metern? Litern?"
)

# Each replacement has the gender, the case and the place in the clause of what it replaces.
SHORTENINGS = Shortenings(
    wordings={
        r"\b(ich|wir|er|sie) würde(n?) gerne? (?=[a-zäöü]+en[,.])": r"\1 möchte\2 ",
        r"\b(möchte(?:st|n)?) gerne?\b": r"\1",
        r"\bgerne\b": "gern",
        r"\balleine\b": "allein",
        r"\bbereits\b": "schon",
        r"\blediglich\b": "nur",
        r"\bniemals\b": "nie",
        r"\b(?:immer noch|noch immer)\b": "noch",
        r"\bin der Nähe der\b": "nahe der",
        r"\bim (letzte|nächste)n Jahr\b(?! de[rs]| [sm]eine)": r"\1s Jahr",
        r"\bim (letzten|nächsten) (Sommer|Winter|Herbst|Frühling|Monat)\b(?! de[rs]| [sm]eine)": r"\1 \2",
        r"\bbis zum Ende des (Jahres|Monats)\b": r"bis \1ende",
        r"\b(wird|werden|werde|hat|haben) wahrscheinlich\b(?= \w)": r"\1 wohl",
        r"\b(?:aus diesem Grunde?|infolgedessen)\b": "daher",
        r"^(?:darüber hinaus|außerdem)\b": "zudem",
        r"\bdie Anzahl\b": "die Zahl",
        r"\b[bB]enachrichtigungen\b": "Meldungen",
        r"\b[aA]ktualisierungen\b": "Updates",
        r"\bnoch einmal\b": "noch mal",
        r"\bmehrere Male\b": "mehrmals",
        r"\bungefähr\b(?= \w)": "etwa",
        r"\bmöglicherweise\b": "vielleicht",
        r"\b(?:unglücklicher|bedauerlicher)weise\b": "leider",
        r"\bglücklicherweise\b": "zum Glück",
        r"\b(?:normalerweise|in der Regel)\b": "meist",
        r"\b(?:im Moment|im Augenblick|momentan)\b(?! de[rs]\b|,)": "derzeit",
        r"\b(?:äußerst|außerordentlich)\b(?= [a-zäöü])": "sehr",
        r"\bvollkommen\b(?= [a-zäöü])": "völlig",
        r"\bein (?:bisschen|wenig)\b": "etwas",
        r"\bso schnell wie möglich\b": "schnellstens",
        r"\bso bald wie möglich\b": "baldmöglichst",
        r"\binnerhalb von\b(?= \w+ " + UNITS + ")": "binnen",
        r"\baufgrund\b(?= de[rs] )": "wegen",
        not_after("für auf an über") + r" jeden Tag\b": " täglich",
        r"\b(?:erforderlich|notwendig)(e[mnrs]?)?\b": r"nötig\1",
        r"\bzusätzlich(e[mnrs]?)\b": r"weiter\1",
        r"\bbenötig(e|st|en)\b": r"brauch\1",
        r"\büberprüf(e|st|en)\b": r"prüf\1",
        r"\b(?:verwend|benutz)(e|en)\b": r"nutz\1",
        r"^es tut (mir|uns) leid\b": r"tut \1 leid",
        r"^(?:vielen|herzlichen) Dank\b": "danke",
        r"\bGroßmutter\b": "Oma",
        r"\bGroßvater\b": "Opa",
        r"\bFahrrad\b": "Rad",
        r"\bMobiltelefon(s?)\b": r"Handy\1",
        r"\bTelefonnummer(n?)\b": r"Rufnummer\1",
        r"\bUniversität\b": "Uni",
        r"\bStadtzentrum\b": "Zentrum",
        r"\b[iI]nformationen\b": "Infos",
        r"\bE-Mail(s?)\b(?!-)": r"Mail\1",
        r"\b(Mitarbeiter|Bürger|Schüler)innen und (\1n?)\b": r"\2",
        r"(?<=\d) Prozent\b": " %",
        r"(?<=\d) Kilometern?\b": " km",
    }
    | {rf"(?<= ){word}(?= {UNITS}\b)": str(value) for word, value in (NUMBERS | LARGER_NUMBERS).items()}
)

PARTICLE = one_of("ab an auf aus bei ein fest frei herunter her hinzu hin hoch mit nach vor weiter zurück zu")
LAST_SYLLABLE = "([^aeiouäöü]+(?:e[lnr])?)$"  # what follows the vowel that may take an umlaut
PARTICIPLE_ENDINGS = ("t", "te", "tem", "ten", "ter", "tes", "et", "ete", "etem", "eten", "eter", "etes")


def _with_endings(stem: str, *endings: str) -> str:
    return "|".join(stem + ending for ending in endings)


INFLECTIONS = {
    r"(?<!e)$": "e|em|en|er|ern|es|s",
    r"(?:(?<=e)|(?<=e[lr]))$": "n|ns|s",
    r"(?<=in)$": "nen",
    r"(?<=[iu]s)$": "se|sen|ses",
    r"(?<=\w{3})(?:a|o|um|us)$": "en|a|i",
    rf"(?<![ae])a(u?){LAST_SYLLABLE}": _with_endings(r"ä\1\2", "", "e", "en", "er", "ern", "n"),
    rf"o{LAST_SYLLABLE}": _with_endings(r"ö\1", "", "e", "en", "er", "ern", "n"),
    rf"(?<![ae])u{LAST_SYLLABLE}": _with_endings(r"ü\1", "", "e", "en", "er", "ern", "n"),
    # Weak verbs. The past and the participle of a strong verb are not recognised.
    r"^([a-zäöüß]{3,}?)(?:en|(?<=e[lr])n)$": _with_endings(r"\1", "e", "st", "est", *PARTICIPLE_ENDINGS),
    rf"^({PARTICLE}?)([a-zäöüß]{{3,}}?)e?n$": _with_endings(r"\1ge\2", "en", *PARTICIPLE_ENDINGS),
    rf"^({PARTICLE})(\w{{3,}}?)(e?n)$": r"\1zu\2\3|\2\3 \1|\2e \1|\2st \1|\2est \1|\2t \1|\2et \1",
}
DERIVATIONS = {
    r"(?<=\w{5})ung$": "|e|en|n|st|t",  # the bare stem starts compounds, as in "Bestellnummer"
    r"^(\w{5,})ung$": r"ge\1t",
    r"(?<=\w{5})en$": "ung|ungen",
}
PLURALS = {
    r"(?:(?<=ung)|(?<=[hk]eit)|(?<=schaft)|(?<=ion)|(?<=tät)|(?<=[ae]nz)|(?<=ur)|(?<=ik)|(?<=ist))$": "en",
    r"(?<=ont)o$|(?<=\w{3})um$|(?<=[ei][mr]m)a$|(?<=em)a$": "en",
    r"(?<=e)$": "n",
    r"(?<=erin)$": "nen",
    r"(?<=nis)$": "se",
    r"(?<=e[lnr])$": "",
    r"(?:(?<=[aiouy])|(?<=et)|(?<=ing))$": "s",
    r"a(tz|ng|ll|st|um|uf|(?<=[rl]a)g|(?<=la)n)$": r"ä\1e",
    r"$": "e",
}

LANGUAGE = Language(
    code="de",
    name="German",
    three_letter_codes=("deu", "ger"),
    nllb_code="deu_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(nichts?|kein\w*|nie|niemals|niemand\w*|nirgend\w+|weder|nein|ohne)\b",
    number_words=NUMBERS,
    qualifiers=word_set(
        "nur erst mindestens wenigstens zumindest höchstens spätestens frühestens fast beinahe kaum etwa "
        "ungefähr weniger mehr genug vor bevor nach nachdem bis seit ab außer gegen wenn falls ob oder weil "
        "obwohl alle jede jeder jeden jedes immer manchmal oft selten vielleicht wahrscheinlich muss musst "
        "müssen müsst musste mussten darf darfst dürfen dürft durfte kann kannst können könnt konnte "
        "konnten könnte könntest könnten soll sollst sollen sollt sollte solltest sollten hätte hätten wäre "
        "wären"
    ),
    essential_words=(
        r"(?i:\w+ste[mnrs]?|(?:weitere|andere|einzige|halbe)[mnrs]?|so|zu|es|sein|werden|pro|je|öfter|für)"
        r"|[a-zäöü]+(?=[,.!;:]|$)"  # the word that closes a clause is usually its verb
        r"|\w+(?= (?:und|oder) )|(?<= und )\w+"
    ),
    pronouns=word_set("ich mich mir du dich dir er ihn ihm sie ihr ihnen wir uns euch man"),
    function_words=word_set(
        "der die das den dem des ein eine einen einem einer eines dass zu um von es sich bin bist ist sind "
        "seid war waren habe hast hat haben habt werde wirst wird werden werdet im in am an zum zur vom"
    ),
    shortenings=SHORTENINGS,
    relative_length=1.17,
    inflections=INFLECTIONS,
    derivations=DERIVATIONS,
    plurals=PLURALS,
    verb_ending=r"^[a-zäöü]\w+e[lr]?n$",
    has_compounds=True,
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
