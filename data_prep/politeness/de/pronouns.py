"""Pronouns of address, and telling them from the "she", "they" and "her" that are spelt alike."""

from collections.abc import Iterator

from data_prep.politeness import english
from data_prep.politeness.de import lexicon
from data_prep.politeness.de.clauses import Clause
from data_prep.politeness.de.lexicon import VERBS, WORDS
from data_prep.politeness.english import Source

_ADDRESS = WORDS["informal"] | WORDS["polite"]


def clear_pronouns(clause: Clause) -> Iterator[str]:
    """The register of each pronoun that the spelling alone settles."""
    if clause.texts.isdisjoint(_ADDRESS):
        return
    for index, word in enumerate(clause.words):
        if word.text not in _ADDRESS or _is_mentioned(clause, index):
            continue
        if word.text in WORDS["informal"]:
            yield "informal"
        elif word.capital:
            yield "informal" if word.text == "ihr" and _is_subject(clause, index, Source("")) else "polite"


def ambiguous_pronouns(clause: Clause, source: Source) -> Iterator[str]:
    """The register of each "ihr", and of each form of Sie whose capital letter says nothing."""
    if clause.texts.isdisjoint(WORDS["polite"]):
        return
    for index, word in enumerate(clause.words):
        if word.text == "ihr" and _is_subject(clause, index, source):
            yield "informal"
        elif word.text in WORDS["polite"] and not (word.lower or word.capital):
            if _is_polite(clause, index, source):
                yield "polite"


def _is_mentioned(clause: Clause, index: int) -> bool:
    """The word as a word ("per du", "das Du anbieten"), or in a name ("Cirque du Soleil")."""
    before, word, after = clause.at(index - 1), clause.at(index), clause.at(index + 1)
    if word.text not in ("du", "sie"):
        return False
    return (
        before.text in ("per", "beim", "zum", "vom")
        or (before.text == "das" and word.capital and after.text in ("an", "angeboten", "anbieten"))
        or (after.text == "zu" and clause.at(index + 3).text == "sagen" and before.text in ("können", "sie"))
        or (word.text == "du" and after.text in WORDS["after French du"])
    )


def _is_subject(clause: Clause, index: int, source: Source) -> bool:
    """Whether this "ihr" is nominative: its verb agrees, and nothing else is the subject."""
    before, after = clause.at(index - 1), clause.at(index + 1)
    if before.text in WORDS["preposition"] and not (index == 1 and before.text in WORDS["subordinator"]):
        return False
    if after.text in WORDS["after ihr"] and (clause.at(index + 2).text == "" or after.text != "alle"):
        return not source.is_english or source.addresses
    verb = _agreeing_verb(clause, index)
    if verb is None:
        return _stands_alone(clause, index, source)
    text = clause.at(verb).text
    if text in lexicon.CLEAR_PLURALS:
        return True
    if before.text in WORDS["subject"] or after.text in WORDS["subject"]:
        return False
    if source.is_english and not (source.has("you") and source.has("she")):
        return source.has("you") and not (clause.at(index).capital or _opens_noun_phrase(clause, index, verb))
    if _starts_noun_phrase(clause, index):
        return after.text in WORDS["bare noun"]
    if text in VERBS["dative"]:
        return False
    if verb > index:
        return text not in VERBS["giving"] or clause.texts.isdisjoint(WORDS["possible subject"])
    fronted = clause.at(verb - 1)
    if fronted.text in WORDS["subject"] or fronted.text in ("wer", "es", "niemand", "jemand"):
        return False
    return text not in VERBS["giving"] or verb == 0 or fronted.text in WORDS["no subject"]


def _agreeing_verb(clause: Clause, index: int) -> int | None:
    """The place of a verb in -t that could have this "ihr" as its subject."""
    places = [index - 1]
    if index == 0 or clause.at(index - 1).text in WORDS["conjunction"]:
        places.append(index + 1)
    if clause.at(index - 1).text in ("es", "s"):
        places = []
    elif index and (clause.previous or clause.at(index - 1).text in WORDS["subordinator"]) and index <= 3:
        places.append(len(clause.words) - 1)
    for place in places:
        word = clause.at(place)
        if not word.capital and (word.text in lexicon.PLURALS or word.text in lexicon.CLEAR_PLURALS):
            return place
    for place in places[:2]:  # a verb that the lists lack
        word = clause.at(place)
        if word.text.endswith("t") and not word.capital and not any(word.text in w for w in _NO_PLURAL):
            if place < index and place <= 2 or place == index + 1:
                return place
    return None


_NO_PLURAL = (lexicon.FINITE, VERBS["not a verb"], *WORDS.values())


def _stands_alone(clause: Clause, index: int, source: Source) -> bool:
    """ "Ihr" without a verb: "Und ihr?", "Ihr Idioten!", "größer als ihr"."""
    before, after = clause.at(index - 1), clause.at(index + 1)
    if not after.text:
        if before.text in ("als", "wie") or index == 0 or before.text in WORDS["filler"] and index == 1:
            return not source.is_english or (source.has("you") and not source.has("she"))
        return False
    return False


def _starts_noun_phrase(clause: Clause, index: int) -> bool:
    """Possessive "ihr Hund", "ihr neues Auto"."""
    after = clause.at(index + 1)
    if after.capital:
        return True
    adjective = after.text.endswith(("er", "es")) and after.text not in WORDS["no adjective"]
    return adjective and clause.at(index + 2).capital


def _opens_noun_phrase(clause: Clause, index: int, verb: int) -> bool:
    """Possessive even though the source says "you": only "your" at the start of a sentence can be."""
    return index == 0 and verb != 1


def _is_polite(clause: Clause, index: int, source: Source) -> bool:
    """Whether a Sie, Ihnen or Ihr- that opens a sentence, or stands in capitals, means "you"."""
    word, after = clause.at(index), clause.at(index + 1)
    if word.text == "sie" and index == 0 and _is_singular_verb(clause, 1):
        return False
    if word.text == "ihr" and (not after.text or (after.lower and not after.text.endswith(("er", "es")))):
        return False  # dative
    if word.text == "sie" and index and _is_request(clause, index):
        return True
    if not source.is_english:
        return _sounds_polite(clause, index)
    if not source.has("you"):
        return (
            source.commands
            and not (source.has("they") or source.has("she"))
            and _sounds_polite(clause, index)
        )
    if word.text.startswith("ihr"):
        return not source.subjects.isdisjoint(("your", "yours")) or not (
            source.has("they") or source.has("she")
        )
    return not source.subjects.isdisjoint(english.WORDS["you"])


def _is_singular_verb(clause: Clause, index: int) -> bool:
    """After Sie, a singular verb means "she", unless its subject follows: "Sie kenne ich"."""
    word = clause.at(index)
    if word.capital or not word.text or word.text in WORDS["after Sie"]:
        return False
    if clause.at(index + 1).text == "ich":
        return False
    return word.text in VERBS["singular in n"] or not (word.text.endswith("n") or word.text == "sind")


def _is_request(clause: Clause, index: int) -> bool:
    """ "KOMMEN SIE HER": the verb comes first, in a sentence that is no question."""
    first = index == 1 or (index == 2 and clause.at(0).text == "bitte")
    return first and clause.opens and clause.mood != "?" and clause.at(index - 1).text.endswith("n")


def _sounds_polite(clause: Clause, index: int) -> bool:
    """The best guess from the German alone."""
    word, after = clause.at(index), clause.at(index + 1)
    if word.text.startswith("ihr"):
        return not clause.texts.isdisjoint(WORDS["service"]) or "bitte" in clause.line
    if word.text == "ihnen":
        return index > 0 or not clause.line.isdisjoint(WORDS["conversation"])
    if index:
        return (
            clause.at(index - 1).text.endswith(("n", "sind"))
            or clause.at(index - 1).text in WORDS["preposition"]
        )
    if any(other.lower and other.text in WORDS["polite"] for other in clause.words[1:12]):
        return False
    if not clause.texts.isdisjoint(WORDS["several people"]):
        return False
    return (
        clause.mood == "?"
        or after.capital
        or after.text in VERBS["advice"]
        or not clause.line.isdisjoint(WORDS["conversation"])
    )
