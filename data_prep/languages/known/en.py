"""English."""

from data_prep.languages.english_shortenings import SHORTENINGS
from data_prep.languages.record import Language, numbers_from_two, one_of, word_set

BEFORE_VERB = one_of(
    r"i we they he she please cannot can could will would must should shall let's \w+'ll "
    "can't don't won't didn't doesn't"
)
BEFORE_INFINITIVE = one_of("able forget going have how like need needs ready try want wants wish")
DETERMINER = one_of("a an the my your our their this these some")

LANGUAGE = Language(
    code="en",
    name="English",
    three_letter_codes=("eng",),
    nllb_code="eng_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(no|not|never|nobody|none|nothing|nowhere|neither|nor|cannot|without)\b|n['’]t\b",
    number_words=numbers_from_two("two three four five six seven eight nine ten eleven twelve"),
    qualifiers=word_set(
        "only least most almost nearly hardly barely about less more fewer than too enough before after "
        "until till since unless except if whether or when while all every always sometimes often rarely "
        "first last maybe perhaps probably must may might can cannot could should would"
    ),
    pronouns=word_set("i me you he him she her we us they them"),
    function_words=word_set(
        "the a an that to of it is are was were be been am have has had do does did will there"
    ),
    shortenings=SHORTENINGS,
    relative_length=1,
    # Only plurals: "accounting" and "booked" are seldom forms of the terms "account" and "book".
    inflections={
        r"(?<=\w\w)(?<![sxz])$": "s",
        r"(?:(?<=\w\w[sxzo])|(?<=[cs]h))$": "es",
        r"(?<=[^aeiou])y$": "ies",
        r"(?<=[aeil])fe?$": "ves",
        r"(?<=s)is$": "es",
        r"(?<=\w{3})[ei]x$": "ices",
        r"man$": "men",
        r"child$": "children",
        r"person$": "people",
    },
    derivations={
        r"(?<=\w{3})e?$": "ed|ing",
        r"(?<=\w\w)y$": "ied",
        r"(?<=\w[aeiou])([^aeiouwxy])$": r"\1\1ed|\1\1ing",
    },
    verb_context=(
        rf"\b(?:(?:{BEFORE_VERB}|(?:can|could|will|would|do|did) you)(?: not| also| only| \w+ly)?"
        rf"|{BEFORE_INFINITIVE} to|let (?:me|us)) □(?!-)"
        rf"|(?:^|\bto (?:\w+ly )?)□ {DETERMINER}\b|\bin □ to\b"
    ),
    address_forms={},
    register_signs={},
    stemmer="english",
    has_wordnet=True,
    has_contraction_rules=True,
    clause_openers=word_set("and but or because that which who when if so while"),
    no_break_after=word_set("the a an of to in on at for with from my your his her our their"),
)
