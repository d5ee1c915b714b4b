"""Verbs that are informal without a pronoun: imperatives, and forms whose du or ihr was dropped."""

from data_prep.politeness.de import lexicon
from data_prep.politeness.de.clauses import Clause
from data_prep.politeness.de.lexicon import VERBS, WORDS
from data_prep.politeness.english import Source

_FIXED = [phrase.split("_") for phrase in WORDS["fixed phrase"]]


def is_informal_verb(clause: Clause, source: Source) -> bool:
    if any(
        word.lower and (word.text in lexicon.CLEAR_IMPERATIVES or word.text in VERBS["ihr"])
        for word in clause.words
    ):
        return True
    start = next((i for i, word in enumerate(clause.words) if word.text not in WORDS["filler"]), 0)
    verb = clause.at(start)
    if verb.capital:
        return False
    if verb.text in lexicon.DU_FORMS or verb.text.removesuffix("e") in VERBS["du"]:  # hast, haste
        return True
    if verb.text in lexicon.CLEAR_IMPERATIVES:
        return True
    if verb.text in lexicon.IMPERATIVES:
        rule = _is_singular
    elif verb.text in lexicon.PLURALS or verb.text in lexicon.CLEAR_PLURALS:
        rule = _is_plural
    else:
        rule = _is_unlisted
    return rule(clause, start, source) and not _is_fixed_phrase(clause, start)


def _is_singular(clause: Clause, start: int, source: Source) -> bool:
    """Tell "Frage ihn!" from "Frage ich ihn?", "Frage beantwortet" and "(Ich) frage mich, ob"."""
    verb, after = clause.at(start), clause.at(start + 1)
    if after.text in WORDS["subject"] or "ich" in clause.texts and "und" not in clause.texts:
        return False
    if clause.end == "?" and not _is_urged(clause, start):
        return False
    if verb.text in VERBS["also a noun"] and not verb.lower:
        if after.text in lexicon.FINITE and not after.capital:
            return False
        if after.text not in WORDS["object"] and not _is_urged(clause, start):
            alone = not after.text
            if source.is_english:
                return source.commands and not (alone and clause.end == ",")
            return clause.end == "!" and not alone and not after.capital
    if verb.text in VERBS["also an adjective"] and after.text not in WORDS["object"]:
        return _is_urged(clause, start)
    if after.text in VERBS["auxiliary"] and after.text not in WORDS["object"] and not verb.lower:
        return False
    if source.is_english:
        return source.addresses if _is_plain(clause, start) else source.commands and _is_free(clause, start)
    return _is_plain(clause, start) or _is_urged(clause, start) or (clause.mood == "!" and clause.opens)


def _is_plain(clause: Clause, start: int) -> bool:
    """Whether nothing suggests a dropped or earlier "ich", or reported speech."""
    verb = clause.at(start).text
    if verb in VERBS["often without ich"] and clause.at(start + 1).text not in WORDS["after hab"]:
        return False
    return clause.opens or not (verb.endswith("e") or verb == "sei") or _follows_condition(clause)


def _is_free(clause: Clause, start: int) -> bool:
    """Whether the verb does not continue a list of things that "ich" does."""
    return (
        clause.opens or _is_urged(clause, start) or not (clause.previous and "ich" in clause.previous.texts)
    )


def _follows_condition(clause: Clause) -> bool:
    return clause.previous is not None and clause.previous.at(0).text in WORDS["condition"]


def _is_plural(clause: Clause, start: int, source: Source) -> bool:
    """Tell "Macht das Licht aus!" from "Macht das Sinn?", "Macht nichts" and "…, sagt Tom"."""
    verb, after = clause.at(start), clause.at(start + 1)
    if after.text in WORDS["subject"] or (after.text in VERBS["auxiliary"] and not verb.lower):
        return False
    if verb.text in lexicon.CLEAR_PLURALS:
        return verb.text not in VERBS["also a noun"] or after.text in WORDS["object"]
    if clause.end == "?" or not (clause.opens or _is_urged(clause, start)):
        return False
    if clause.mood == "?" and after.text not in ("", "mal", "mir"):
        return False
    if _is_urged(clause, start):
        return True
    if verb.text in VERBS["impersonal"] or after.text == "sich":
        return False
    if start and clause.at(start - 1).text in WORDS["adverb"]:  # "Jetzt kommt Tom"
        return source.commands if source.is_english else clause.end == "!" and not after.capital
    if verb.text in VERBS["also a noun"] and after.text in lexicon.FINITE:
        return False
    if source.is_english:
        return source.commands
    if clause.mood == "!":
        return True
    if verb.text.startswith(("be", "er", "ver", "ent", "über", "ge")) and not after.text:  # a participle
        return False
    if clause.previous and after.text in ("der", "sie", "es"):
        return False
    return not (after.capital or after.text == "der")


def _is_unlisted(clause: Clause, start: int, source: Source) -> bool:
    """A verb that the lists lack shows by its place: first, and before an object pronoun."""
    verb, after = clause.at(start), clause.at(start + 1)
    return (
        after.text in WORDS["after an imperative"]
        and clause.opens
        and clause.mood != "?"
        and verb.text.isalpha()
        and not verb.text.endswith(("en", "ern", "eln", "te", "ung", "s"))
        and not any(verb.text in words for words in _NO_IMPERATIVE)
        and clause.at(start + 2).text not in lexicon.FINITE
        and (source.commands if source.is_english else clause.mood == "!" or _is_urged(clause, start))
    )


_NO_IMPERATIVE = (lexicon.FINITE, VERBS["not a verb"], *WORDS.values())


def _is_urged(clause: Clause, start: int) -> bool:
    """Whether "bitte" or "mal" goes with the verb."""
    before = clause.at(start - 1) if start or not clause.previous else clause.previous.at(0)
    after = [word.text for word in clause.words[start + 1 : start + 4]]
    return before.text == "bitte" or "bitte" in after or ("mal" in after[:2] and "nicht" not in after)


def _is_fixed_phrase(clause: Clause, start: int) -> bool:
    words = [word.text for word in clause.words[start : start + 4]] + ["$"]
    return any(words[: len(phrase)] == phrase for phrase in _FIXED)
