"""German word lists, and the verb forms that follow from them."""

import re
from collections.abc import Iterable

from data_prep.languages.known.de import DU_PRONOUNS, SIE_PRONOUNS
from data_prep.politeness.wordlists import read_wordlists

WORDS = read_wordlists("data_prep.politeness.de", "words.txt") | {
    "informal": DU_PRONOUNS,
    "polite": SIE_PRONOUNS,
}
VERBS = read_wordlists("data_prep.politeness.de", "verbs.txt")

_PREFIXES = ("", "be", "ent", "er", "ver", "zer", "über", "unter", "hinter", "wider", "miss", "durch", "um")

_SEPARABLE = re.compile(f"({'|'.join(sorted(WORDS['particle'], key=lambda word: (-len(word), word)))})")


def _prefixed(forms: Iterable[str]) -> set[str]:
    """Inseparable prefixes leave the conjugation as it is. Most results are no words, which is harmless."""
    return {prefix + form for form in forms for prefix in _PREFIXES}


def _stem(infinitive: str) -> str:
    return infinitive.removesuffix("n").removesuffix("e")


def _with_ending(stem: str, ending: str) -> str:
    needs_e = stem.endswith(("t", "d", "chn", "ffn", "gn", "dn", "ckn", "pn", "tm", "dm"))
    return stem + "e" * needs_e + ending


def _singular_imperatives(stem: str) -> set[str]:
    contracted = {stem[:-2] + stem[-1] + "e"} if stem.endswith(("el", "er")) else set()  # lächle
    return {stem, stem + "e"} | contracted


_regular = _prefixed(map(_stem, VERBS["regular"]))
_umlaut = _prefixed(map(_stem, VERBS["umlaut"]))
_e_to_i = _prefixed(_stem(entry.partition("/")[0]) for entry in VERBS["e to i"])
_i_stems = _prefixed(entry.partition("/")[2] for entry in VERBS["e to i"])
_past = _prefixed(VERBS["strong past"])
_other = VERBS["not a verb"]

# Imperatives that can be nothing else (gib), and those that can also go with "ich" (geh, gehe).
CLEAR_IMPERATIVES = {stem for stem in _i_stems if not stem.endswith("t")} - _other - VERBS["also a noun"]
IMPERATIVES = {form for stem in _regular | _umlaut for form in _singular_imperatives(stem)} - _other
IMPERATIVES |= VERBS["imperative"]
BARE_IMPERATIVES = (_regular | _umlaut) - _other - VERBS["also an adjective"] - {"halt"}

# Forms that only "ihr" takes (gebt, kamt), and those that it shares with "er" (macht).
CLEAR_PLURALS = (
    {_with_ending(stem, "t") for stem in _umlaut | _e_to_i | _past}
    | {_with_ending(stem, "tet") for stem in _regular}
    | VERBS["ihr"]
) - _other
PLURALS = {_with_ending(stem, "t") for stem in _regular} - _other
CLEAR_PLURALS -= PLURALS
IMPERATIVES_IN_T = PLURALS | {stem for stem in _i_stems if stem.endswith("t")}  # tritt

# Forms that only "du" takes. After a sibilant they equal those of "er" (reist, liest).
DU_FORMS = (
    {_with_ending(stem, "st") for stem in _regular | _i_stems if stem[-1] not in "sßzx"}
    | {form + "e" for form in VERBS["du"]}
) - (_other | PLURALS)

# Forms of the third person, enough to tell that the word before them is a subject.
FINITE = PLURALS | _past | {stem + "t" for stem in _i_stems} | VERBS["auxiliary"]
FINITE |= {_with_ending(stem, ending) for stem in _regular for ending in ("te", "ten")}
FINITE -= _other

INFINITIVES = {stem + "en" for stem in _regular | _umlaut | _e_to_i}
FUNCTION_WORDS = frozenset().union(*WORDS.values())
LISTED = FINITE | IMPERATIVES_IN_T | DU_FORMS | FUNCTION_WORDS | _other


def base(verb: str) -> str:
    """Drop the particle that a verb keeps at the end of a clause: "(dass ihr) mitkommt"."""
    particle = None if verb in LISTED else _SEPARABLE.match(verb)
    rest = verb[particle.end() :] if particle else verb
    return rest if rest in LISTED or rest in CLEAR_PLURALS else verb


def is_participle(verb: str) -> bool:
    """Whether a form in -t may also be a past participle, as those without ge- are: "verkauft"."""
    return verb.endswith("t") and (verb.startswith(_PREFIXES[1:]) or verb.endswith("iert"))
