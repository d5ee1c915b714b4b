"""Dutch."""

from data_prep.languages.record import Language, numbers_from_two, word_set

LANGUAGE = Language(
    code="nl",
    name="Dutch",
    three_letter_codes=("nld", "dut"),
    nllb_code="nld_Latn",
    spaced=True,
    sentence_ends=".!?…",
    question_marks="?",
    negation=r"\b(niet|niets|niks|geen|nooit|niemand|nergens|noch|nee|zonder)\b",
    number_words=numbers_from_two("twee drie vier vijf zes zeven acht negen tien elf twaalf"),
    qualifiers=word_set(
        "alleen slechts pas minstens minste hoogstens bijna nauwelijks ongeveer minder meer genoeg voor "
        "voordat na nadat tot totdat sinds behalve tegen als of omdat alle elke altijd soms vaak misschien "
        "waarschijnlijk moet moeten moest mag mogen kan kun kunt kunnen kon zou zouden"
    ),
    pronouns=word_set("ik me mij je jij jou u hij hem zij ze haar wij we ons jullie hen"),
    function_words=word_set("de het een van te om dat er"),
    relative_length=1.12,
    address_forms={"informal": word_set("je jij jou jouw jullie"), "polite": word_set("u uw")},
    politeness_annotator="nl.json",
    stemmer="dutch",
    clause_openers=word_set("en maar of omdat dat als toen want terwijl"),
    no_break_after=word_set("de het een van te in op aan voor met naar bij mijn jouw uw"),
)
