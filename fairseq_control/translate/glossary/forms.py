"""The words of a term, and their inflected forms."""

import re
from collections.abc import Iterator
from functools import cache

from data_prep.languages import Language
from fairseq_control.translate.protection.verbatim import UNSPACED


def tokens_of(text: str) -> Iterator[re.Match[str]]:
    """The words and signs of a text. A hyphen counts as a space, and an unspaced letter as a word."""
    return _token(text.isascii()).finditer(text)


def words_of(text: str) -> tuple[str, ...]:
    """The tokens of a text, in the spelling in which they are compared."""
    return tuple(token[0].casefold().replace("’", "'") for token in tokens_of(text))


def forms_of(word: str, language: Language) -> set[str]:
    """A lower-case word, and the forms that it may have. Some of these do not exist."""
    forms = {word}
    for pattern, replacements in (language.inflections or {}).items():
        if match := re.search(pattern, word):
            forms.update(word[: match.start()] + match.expand(x) for x in replacements.split("|"))
    return forms


@cache
def _token(is_ascii: bool) -> re.Pattern[str]:
    """The ranges of the unspaced scripts take long to compile, and most texts do not need them."""
    return re.compile(rf"[^\W{'' if is_ascii else UNSPACED}]+|[^\s-]")
