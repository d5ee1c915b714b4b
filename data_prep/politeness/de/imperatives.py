"""Verbs that are informal without a pronoun: imperatives, and forms whose du or ihr was dropped."""

from itertools import pairwise

from data_prep.politeness.de import lexicon
from data_prep.politeness.de.clauses import Clause
from data_prep.politeness.de.lexicon import VERBS, WORDS
from data_prep.politeness.english import Source

_FIXED_PHRASES = {tuple(phrase.split("_")) for phrase in WORDS["fixed phrase"]}
_ALWAYS_INFORMAL = lexicon.CLEAR_IMPERATIVES | VERBS["ihr"] | VERBS["du"]


def has_informal_verb(clause: Clause, source: Source) -> bool:
    if any(word.lower and word.text in _ALWAYS_INFORMAL for word in clause.words):
        return True
    if _is_ask(clause) or _follows_und(clause):
        return True
    start = next((i for i, word in enumerate(clause.words) if word.text not in WORDS["filler"]), 0)
    verb = clause.at(start)
    if verb.capital or clause.at(start + 1).text in WORDS["subject"]:
        return False
    if verb.text in _ALWAYS_INFORMAL or verb.text in lexicon.DU_FORMS:
        return True
    if verb.text in lexicon.IMPERATIVES:
        rule = _is_singular
    elif verb.text in lexicon.CLEAR_PLURALS:
        rule = _is_no_noun
    elif verb.text in lexicon.IMPERATIVES_IN_T:
        rule = _is_plural
    else:
        rule = _is_unlisted
    return rule(clause, start, source) and not _is_fixed_phrase(clause, start)


def _is_ask(clause: Clause) -> bool:
    """Whether "bitte" is itself the imperative: "Bitte ihn um Hilfe!" """
    after = clause.at(1)
    if clause.at(0).text != "bitte" or not clause.opens or clause.words[-1].text in lexicon.INFINITIVES:
        return False
    asked = after.capital or after.text in ("die", "den", "sie")
    return after.text in ("mich", "ihn") or (asked and not clause.texts.isdisjoint(("um", "darum")))


def _follows_und(clause: Clause) -> bool:
    """Whether a bare stem follows "und" with no "ich" as its subject: "Viel Spaß und fahr vorsichtig"."""
    if "und" not in clause.texts or "ich" in clause.line:
        return False
    return any(
        first.text == "und" and second.lower and second.text in lexicon.BARE_IMPERATIVES
        for first, second in pairwise(clause.words)
    )


def _is_singular(clause: Clause, start: int, source: Source) -> bool:
    """Tell "Frage ihn!" from "(Ich) frage mich, ob" and "Er sagte, sonst sei niemand da"."""
    verb = clause.at(start).text
    if not _is_no_noun(clause, start, source):
        return False
    if _is_urged(clause, start) or verb in VERBS["apology"]:
        return True
    if clause.end == "?":
        return False
    if verb in VERBS["often without ich"] and clause.texts.isdisjoint(WORDS["wished"]):
        if source.is_english:
            return source.commands and not source.has("I")
        perfect = clause.words[-1].lower and clause.words[-1].text.endswith(("t", "en"))  # "Hab's geschafft!"
        return clause.mood == "!" and clause.opens and not perfect
    if clause.opens:
        return not (source.is_english and source.has("I")) or source.addresses
    if not verb.endswith("e") and verb not in ("sei", "halt"):
        return True
    if clause.previous and clause.previous.at(0).text in WORDS["condition"]:
        return True
    if clause.at(start - 1).text in WORDS["consequence"]:
        return clause.at(start + 1).text not in WORDS["possible subject"]
    if clause.previous and "ich" in clause.previous.texts:  # "Ich stehe auf, gehe ins Bad"
        return False
    return source.commands if source.is_english else clause.mood == "!"


def _is_plural(clause: Clause, start: int, source: Source) -> bool:
    """Tell "Macht das Licht aus!" from "Macht das Sinn?", "Klingt gut" and "…, sagt Tom"."""
    verb, after = clause.at(start), clause.at(start + 1)
    if clause.end == "?" or (after.text in ("sich", "der") and not _is_urged(clause, start)):
        return False
    if not _is_no_noun(clause, start, source):
        return False
    if _is_urged(clause, start):
        return True
    if clause.mood == "?" and after.text not in ("", "mir", "uns"):
        return False
    if verb.text in VERBS["apology"] and clause.opens:
        return True
    if not clause.opens:  # mostly a main clause after its subject or a subordinate clause
        if clause.at(start - 1).text == "also":
            return not after.capital and after.text not in WORDS["possible subject"]
        if start or clause.previous is None or clause.previous.at(0).text in ("wer", "was"):
            return False
        return source.is_english and source.ends_in_command and not (after.capital or after.text == "es")
    if clause.at(start - 1).text in WORDS["adverb"] and (
        after.capital or (verb.text == "geht" and not after.text)
    ):
        return False
    impersonal = verb.text in VERBS["impersonal"] and (verb.text, after.text) != ("passt", "auf")
    if source.is_english:
        if impersonal and len(clause.words) <= 2:
            return False
        return source.commands or (source.has("you") and clause.mood == "!" and not impersonal)
    if impersonal:
        return (
            clause.mood == "!"
            and clause.words[-1].text in ("auf", "an", "ab", "aus")
            and verb.text != "klingt"
        )
    if lexicon.is_participle(verb.text) and after.text not in WORDS["object"]:
        if not after.text:
            return verb.text in ("verschwindet", "versucht")
        if _has_own_verb(clause, start):
            return False
    if clause.at(start - 1).text in WORDS["adverb"] or (after.text in ("es", "sie") and clause.end == ","):
        return clause.mood == "!"
    return True


def _is_no_noun(clause: Clause, start: int, source: Source) -> bool:
    """Tell "Liebe deinen Nächsten" from "Liebe macht blind" and "Liebe Grüße"."""
    verb, after = clause.at(start).text, clause.at(start + 1)
    if after.text in WORDS["pronoun"] or _is_urged(clause, start):
        return True
    if verb in VERBS["also an adjective"]:
        return after.text in WORDS["object"] and not _has_own_verb(clause, start)
    finite = after.text in lexicon.FINITE and not (after.capital or lexicon.is_participle(after.text))
    if (finite and not after.text.endswith("en")) or after.text in ("sind", "waren"):
        return False
    if clause.at(start).lower or verb not in VERBS["also a noun"]:
        return True
    if _has_own_verb(clause, start) or (
        after.text in ("und", "oder", "des") and clause.at(start + 2).capital
    ):
        return False
    if source.is_english and not source.addresses:
        return False
    return after.text in WORDS["object"] or verb not in VERBS["mostly a noun"]


def _has_own_verb(clause: Clause, start: int) -> bool:
    """Whether a finite verb follows, which makes the first word part of its subject or object."""
    after = clause.at(start + 1)
    if after.lower and after.text.endswith("en") and after.text not in lexicon.FUNCTION_WORDS:
        return not clause.at(start + 2).capital or after.text in lexicon.INFINITIVES  # "Träume enden"
    for index in range(start + 1, len(clause.words)):
        word = clause.words[index]
        if word.text == "zu" or (word.text == "und" and index > start + 1):
            break
        if not word.capital and word.text in lexicon.FINITE:
            return not lexicon.is_participle(word.text) or after.text not in WORDS["object"]
    return False


def _is_unlisted(clause: Clause, start: int, source: Source) -> bool:
    """Recognise an imperative that the lists lack by its position: first, and before its object."""
    verb, after = clause.at(start).text, clause.at(start + 1).text
    if not clause.opens or clause.mood == "?" or after not in WORDS["object"] or not verb.isalpha():
        return False
    if verb in lexicon.LISTED or verb.endswith(("en", "ern", "eln", "ung", "s", "lich", "ig", "isch")):
        return False
    if _has_own_verb(clause, start) or clause.words[-1].text in lexicon.INFINITIVES:
        return False
    separable = after in WORDS["article"] and clause.words[-1].text in WORDS["particle"]
    if source.is_english:
        sure = (
            separable
            or after in WORDS["pronoun"]
            or verb.endswith(("iere", "ere"))
            or _is_urged(clause, start)
        )
        return source.commands and after != "bitte" and (sure or clause.mood == "!" or source.forbids)
    if (separable and not verb.endswith(("t", "te"))) or verb.endswith("iere") or _is_urged(clause, start):
        return after != "bitte"
    return clause.mood == "!" and (after in WORDS["pronoun"] or after in WORDS["article"] or after == "nicht")


def _is_urged(clause: Clause, start: int) -> bool:
    """Whether "bitte" or "mal" goes with the verb."""
    before = clause.at(start - 1) if start or not clause.previous else clause.previous.at(0)
    after = [word.text for word in clause.words[start + 1 : start + 4] if not word.capital]
    if "ich" in after:
        return False
    return before.text == "bitte" or "bitte" in after or after[:1] == ["mal"] or after[:2] == ["doch", "mal"]


def _is_fixed_phrase(clause: Clause, start: int) -> bool:
    words = (*(word.text for word in clause.words[start : start + 4]), "$")
    return any(words[:length] in _FIXED_PHRASES for length in (2, 3, 4))
