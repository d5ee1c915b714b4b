"""Pronouns of address, and telling Sie from the "she" and "they" that are spelt alike."""

from collections.abc import Iterator

from data_prep.politeness import english
from data_prep.politeness.de import ihr
from data_prep.politeness.de.clauses import Clause
from data_prep.politeness.de.lexicon import VERBS, WORDS
from data_prep.politeness.english import Source

_ADDRESS = WORDS["informal"] | WORDS["polite"]


def clear_pronouns(clause: Clause, source: Source) -> Iterator[str]:
    """The register of each pronoun whose spelling shows that it addresses someone."""
    if clause.texts.isdisjoint(_ADDRESS):
        return
    for index, word in enumerate(clause.words):
        if word.text not in _ADDRESS or _is_mentioned(clause, index):
            continue
        if word.text in WORDS["informal"]:
            yield "informal"
        elif word.capital:  # letters capitalise the informal Ihr too
            yield "informal" if word.text == "ihr" and _is_letter_ihr(clause, index, source) else "polite"


def ambiguous_pronouns(clause: Clause, source: Source) -> Iterator[str]:
    """The register of each "ihr", and of each form of Sie whose capital letter says nothing."""
    if clause.texts.isdisjoint(WORDS["polite"]):
        return
    for index, word in enumerate(clause.words):
        if word.text == "ihr" and ihr.is_subject(clause, index, source):
            yield "informal"
        elif word.text in WORDS["polite"] and word.caseless and _is_polite(clause, index, source):
            yield "polite"


def _is_mentioned(clause: Clause, index: int) -> bool:
    """Whether the pronoun addresses nobody, as in "per du", "du meine Güte" or "Cirque du Soleil"."""
    before, word, after, third = (clause.at(index + offset) for offset in (-1, 0, 1, 2))
    if word.text not in ("du", "sie"):
        return False
    if before.text in ("per", "beim", "zum", "vom"):
        return True
    if before.text == "das" and word.capital and after.text in ("an", "angeboten", "anbieten"):
        return True
    return word.text == "du" and (
        (after.text == "zu" and {"sie", "sagen"} <= clause.texts)
        or after.text in WORDS["after French du"]
        or (after.text in ("meine", "liebe", "lieber", "heilige") and third.text in WORDS["exclaimed"])
        or (before.text == "ach" and after.text in WORDS["exclaimed"])
    )


def _is_letter_ihr(clause: Clause, index: int, source: Source) -> bool:
    """Whether a capital Ihr is the subject. Before a noun it is a possessive unless the verb forbids."""
    after = clause.at(index + 1)
    inflected = after.text.endswith(("er", "es")) and after.text not in WORDS["no adjective"]
    if not after.text or (after.lower and not inflected):
        return ihr.is_subject(clause, index, Source("")) or after.text in WORDS["after ihr"]
    if ihr.has_plural_verb(clause, index):
        return True
    if source.is_english:
        return not source.has("your") and ihr.is_subject(clause, index, source)
    return after.text in WORDS["after ihr"]


def _is_polite(clause: Clause, index: int, source: Source) -> bool:
    """Whether a Sie, Ihnen or Ihr- that opens a sentence, or stands in capitals, means "you"."""
    word, after = clause.at(index), clause.at(index + 1)
    if word.text == "sie" and index == 0 and _has_singular_verb(clause):
        return False
    if word.text == "ihr" and (not after.text or (after.lower and not after.text.endswith(("er", "es")))):
        return False  # dative
    if word.text == "sie" and _is_request(clause, index):
        return True
    if not source.is_english:
        return _sounds_polite(clause, index)
    third_person = source.has("they") or source.has("she")
    if not source.has("you"):
        return source.commands and not third_person and _sounds_polite(clause, index)
    if word.text.startswith("ihr"):
        return not third_person or not source.subjects.isdisjoint(english.WORDS["your"])
    if third_person and "man" in clause.line:  # "man" is what renders the "you"
        return False
    return not source.subjects.isdisjoint(english.WORDS["you"])


def _has_singular_verb(clause: Clause) -> bool:
    """After Sie, a singular verb means "she", unless its subject follows: "Sie kenne ich"."""
    word = clause.at(1)
    if word.capital or not word.text or word.text in WORDS["after Sie"] or clause.at(2).text == "ich":
        return False
    if word.text.endswith("er") and clause.at(2).capital:  # "Sie alter Gauner"
        return False
    return word.text in VERBS["singular in n"] or not word.text.endswith(("n", "sind"))


def _is_request(clause: Clause, index: int) -> bool:
    """In "KOMMEN SIE HER" the verb comes first, and the sentence is no question."""
    second = index == 1 or (index == 2 and clause.at(0).text == "bitte")
    return second and clause.opens and clause.mood != "?" and clause.at(index - 1).text.endswith("n")


def _sounds_polite(clause: Clause, index: int) -> bool:
    """Guess from the German alone whether an ambiguous pronoun means "you"."""
    before, word, after = clause.at(index - 1), clause.at(index), clause.at(index + 1)
    in_conversation = not clause.line.isdisjoint(WORDS["conversation"])
    if word.text.startswith("ihr"):
        return not clause.texts.isdisjoint(WORDS["service"]) or "bitte" in clause.line
    if word.text == "ihnen":
        return index > 0 or in_conversation
    if index:
        return before.text.endswith(("n", "sind")) or before.text in WORDS["preposition"]
    if (
        after.text in VERBS["advice"]
        or after.capital
        or clause.mood == "?"
        or after.text in WORDS["after Sie"]
    ):
        return after.text not in ("beide", "alle", "und")
    if any(other.lower and other.text in WORDS["polite"] for other in clause.words[1:12]):
        return False
    return (
        in_conversation
        and clause.texts.isdisjoint(WORDS["several people"])
        and not after.text.endswith("ten")
    )
