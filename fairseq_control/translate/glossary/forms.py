"""The words of a term, and their inflected forms."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from data_prep.languages import Language
from fairseq_control.translate.protection.spans import Span
from fairseq_control.translate.protection.verbatim import UNSPACED

MIN_LETTERS_IN_COMPOUND = 4
MIN_LETTERS_FOR_STEM = 4
MAX_UNKNOWN_ENDING = 4  # letters after a stem


def tokens_of(text: str) -> Iterator[re.Match[str]]:
    """The words and signs of a text. A hyphen counts as a space, and an unspaced letter as a word."""
    return _token(text.isascii()).finditer(text)


def words_of(text: str) -> tuple[str, ...]:
    """The tokens of a text, in the spelling in which they are compared."""
    return tuple(token[0].casefold().replace("’", "'") for token in tokens_of(text))


def forms_of(word: str, language: Language) -> set[str]:
    """A word, and the forms that it may have. Some of these do not exist."""
    return {word, *_rewritten(word, language.inflections or {})}


def stem_of(word: str, language: Language) -> str | None:
    """In a language without rules for its forms, the part of a word that they are taken to share."""
    is_guessed = language.inflections is None and word.isalpha() and len(word) >= MIN_LETTERS_FOR_STEM
    return word[:-1] if is_guessed and language.spaced is not False else None


def plural_of(term: str, language: Language) -> str:
    """A guess at the plural of a noun. Without a rule, and for several words, it is the term itself."""
    return next(_rewritten(term, language.plurals if " " not in term else {}), term)


def capitalised(text: str) -> str:
    """The text as a sentence's first words. A name such as "iPhone" stays."""
    return text[0].upper() + text[1:] if text.partition(" ")[0].islower() else text


def uses(term: str, text: str, language: Language, derived: bool = True) -> list[Span]:
    """Where a translation has a term: in any form, in a compound, or with `derived`, as a related word."""
    return [match.span() for match in _pattern(term, language, derived).finditer(text)]


@lru_cache(1024)
def _pattern(term: str, language: Language, derived: bool) -> re.Pattern[str]:
    choices = [r"[\s-]*".join(_any_form(token[0], language) for token in tokens_of(term))]
    is_word = bool(re.fullmatch(r"\w+", term))
    if derived and is_word:
        choices += (f"(?i:{_spelled(x)})" for x in _rewritten(term, language.derivations))
    core = f"(?:{'|'.join(choices)})"
    if language.spaced is False:
        return re.compile(core)
    start, end = r"(?<!\w)" * term[0].isalnum(), r"(?!\w)" * term[-1].isalnum()
    # A short noun is inside other words by chance, as "Ort" is in "Wort", unless it starts them.
    if language.has_compounds and is_word and term[0].isupper():
        end = rf"(?:\w{{3,}})??{end}"
        if len(term) >= MIN_LETTERS_IN_COMPOUND:
            core = rf"(?:{core}|\w{{3,40}}?(?i:{core}))"
    return re.compile(start + core + end)


def _any_form(word: str, language: Language) -> str:
    """A pattern for the forms of one word."""
    if stem := stem_of(word, language):
        return rf"{_spelled(stem)}\w{{1,{MAX_UNKNOWN_ENDING}}}"
    return f"(?:{'|'.join(map(_spelled, sorted(forms_of(word, language), key=len, reverse=True)))})"


def _spelled(form: str) -> str:
    """A pattern for one form, which may gain a capital, and have other words at its space."""
    first = re.escape(form[0]) if not form[0].islower() else f"(?i:{form[0]})"
    pattern = first + re.escape(form[1:]).replace(r"\ ", r"\b(?:[^.,;:]{0,150}?) ")
    return re.sub("ss|ß", "(?:ss|ß)", re.sub("['’]", "['’]", pattern))


def _rewritten(word: str, rules: Mapping[str, str]) -> Iterator[str]:
    for pattern, replacements in rules.items():
        if match := re.search(pattern, word):
            yield from (word[: match.start()] + match.expand(x) for x in replacements.split("|"))


@cache
def _token(is_ascii: bool) -> re.Pattern[str]:
    """The ranges of the unspaced scripts take long to compile, and most texts do not need them."""
    return re.compile(rf"[^\W{'' if is_ascii else UNSPACED}]+|[^\s-]")
