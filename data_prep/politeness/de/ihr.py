"""Telling "ihr" the subject (you) from "ihr" the dative or possessive (her, their, your)."""

from data_prep.politeness.de import lexicon
from data_prep.politeness.de.clauses import Clause
from data_prep.politeness.de.lexicon import VERBS, WORDS
from data_prep.politeness.english import Source


def is_subject(clause: Clause, index: int, source: Source) -> bool:
    """Whether the "ihr" at this place has a verb that agrees, and nothing else is its subject."""
    before, after = clause.at(index - 1), clause.at(index + 1)
    if before.text in WORDS["preposition"] and not (index == 1 and before.text in WORDS["subordinator"]):
        return False
    verb = _agreeing_verb(clause, index)
    if verb is None:
        return _is_addressed_without_verb(clause, index) and not (source.is_english and source.has("she"))
    if has_plural_verb(clause, index):
        return True
    first = before if before.text in WORDS["subordinator"] else clause.at(0)
    if not WORDS["subject"].isdisjoint((first.text, before.text, after.text)):
        return False
    if source.is_english:
        third_person = source.has("she") or source.has("they")
        if not source.has("you"):
            if third_person or not (source.commands or clause.mood == "?"):
                return False
        elif not third_person:
            return source.has("plain you") or not _starts_noun_phrase(clause, index)
    if _starts_noun_phrase(clause, index):
        bare = after.text in WORDS["bare noun"] or (verb == 0 and after.text not in WORDS["owned"])
        return bare and index > 0 and (verb == 0 or verb > index or first.text in WORDS["no subject"])
    return not _is_dative(clause, index, verb)


def has_plural_verb(clause: Clause, index: int) -> bool:
    """Whether the verb is one that only "ihr" takes, such as "seid" or "gebt"."""
    verb = _agreeing_verb(clause, index)
    return verb is not None and lexicon.base(clause.at(verb).text) in lexicon.CLEAR_PLURALS


def _agreeing_verb(clause: Clause, index: int) -> int | None:
    """The place of a verb in -t that could go with this "ihr": beside it, or last in its clause."""
    before = clause.at(index - 1).text
    subordinate = before in WORDS["subordinator"] or (index > 0 and clause.previous is not None)
    places = [index - 1]
    if index == 0 or before in WORDS["conjunction"]:
        places.append(index + 2 if clause.at(index + 1).text in WORDS["after ihr"] else index + 1)
    elif subordinate:
        places += [i - 1 for i in range(index + 2, index + 12) if clause.at(i).text in WORDS["after a verb"]]
        places.append(len(clause.words) - 1)
    for place in places:
        word = clause.at(place)
        verb = lexicon.base(word.text)
        if word.capital or not verb.endswith(("t", "seid")):
            continue
        if verb in lexicon.CLEAR_PLURALS:
            return place
        if place > index and before in lexicon.FINITE:
            return None  # a participle: "hat ihr gesagt"
        if verb in lexicon.PLURALS or verb not in lexicon.LISTED:
            return place
    return None


def _is_addressed_without_verb(clause: Clause, index: int) -> bool:
    """Whether "ihr" addresses someone on its own: "Und ihr?", "Ihr beiden!", "größer als ihr"."""
    before, after = clause.at(index - 1), clause.at(index + 1)
    first = index == 0 or (index == 1 and before.text in WORDS["filler"])
    if after.text in WORDS["after ihr"]:
        return first and not clause.at(index + 2).text
    return not after.text and (first or before.text in ("als", "wie"))


def _starts_noun_phrase(clause: Clause, index: int) -> bool:
    """Whether "ihr" is a possessive: "ihr Hund", "ihr neues Auto"."""
    after = clause.at(index + 1)
    adjective = after.text.endswith(("er", "es")) and after.text not in WORDS["no adjective"]
    return after.capital or (adjective and clause.at(index + 2).capital)


def _is_dative(clause: Clause, index: int, verb: int) -> bool:
    """Whether something else is the likelier subject: "Was fehlt ihr?", "Tom glaubt ihr"."""
    text, first = lexicon.base(clause.at(verb).text), clause.at(0).text
    before, after = clause.at(index - 1), clause.at(index + 2 if verb == index + 1 else index + 1)
    if after.text in ("mir", "uns", "ihm", "mich"):
        return False
    if text in VERBS["dative"] or after.text in ("weh", "leid") or (text, after.text) == ("geht", "es"):
        return not (text == "gehört" and after.text in ("zu", "zusammen", "dazu"))
    if verb > index:
        if index and (before.capital or before.text in WORDS["possible subject"] | {"der", "wer"}):
            return before.text != "das" and not (before.capital and first in WORDS["no subject"])
        return text in VERBS["giving"] and after.text in ("niemand", "jemand", "keiner")
    if verb == 0 or first in WORDS["no subject"] or first in WORDS["preposition"]:
        return text in VERBS["giving"] and after.text in ("der", "niemand", "jemand", "keiner")
    return first != "das" or (text in VERBS["giving"] and text != "macht")
