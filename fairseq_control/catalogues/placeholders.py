"""Finding what a program fills in or parses in a string, and checking that a translation keeps it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

from data_prep.common.errors import InputError
from fairseq_control.translate.icu.branches import wordings
from fairseq_control.translate.protection.marks import TAG
from fairseq_control.translate.protection.markup import NEITHER, enclosures, tags_of
from fairseq_control.translate.protection.verbatim import BRACES, INTERPOLATION, PERCENT, is_positional

# All that printf takes. Without a flag, "50% off" is no directive.
DIRECTIVE = (
    r"%(?:\d+\$|\([^()]*\)|<(?!PRI)\w+>)?[-+ #0'I]{0,5}(?:\*(?:\d+\$)?|\d+)?(?:\.(?:\*(?:\d+\$)?|\d+)?)?"
    r"(?:<PRI\w+>|(?:hh?|ll?|[Lzjtq])?[A-Za-z@%])"
)
PRINTF_LANGUAGES = (
    "c|objc|python|php|perl|awk|boost|go|java-printf|javascript|lua|ruby|tcl|elisp|gcc-internal"
)
PATTERNS_OF_FLAGS = {
    rf"(?:{PRINTF_LANGUAGES})-format": DIRECTIVE,
    "(?:lisp|scheme)-format": r"~[\d,:@#]*[A-Za-z%&~*{}\[\];^]",
    "(?:qt|qt-plural|kde|kde-kuit|smalltalk)-format": r"%L?(?:\d\d?|n)",
}
ANYWHERE = (
    r"\$t\((?:[^()]|\([^()]*\))*\)",  # i18next's nesting
    r"@(?:\.[a-z]+)?:(?:[\w.-]*\w|\([\w.-]+\))",  # Vue's linked messages
    BRACES,
    PERCENT,
    INTERPOLATION,
    TAG,
    r"\$[A-Za-z_]\w*\$?|\$\d(?![\d.,]*\d)",
    r"(?<![^\s(\[\"'“„«>]):[A-Za-z_]\w+|(?<!\w)__[A-Za-z]\w*__",  # :name, __name__
    r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0e-\x1f]",  # a terminal's colours, and other control characters
)


def placeholders(text: str, flags: Sequence[str] = ()) -> list[re.Match[str]]:
    """The placeholders and tags of a string that has these gettext flags."""
    return list(_pattern(_patterns_of(tuple(flags))).finditer(text))


def is_ordered(placeholder: str) -> bool:
    """Whether only its place among the others tells a program what to put in for a placeholder."""
    is_unnamed = re.fullmatch(r"~.+|%(?![%(]|\d+\$|L?\d+\Z|<(?!PRI)|#@|\{).*[^%]", placeholder)
    return bool(is_unnamed) or (placeholder[0] == "{" and is_positional(placeholder))


def damage(source: str, translation: str, flags: Sequence[str] = ()) -> str | None:
    """Why a program could not use a translation in place of its source, if there is a reason."""
    try:
        sources, translations = wordings(source), wordings(translation)
    except InputError as error:
        return f"the ICU message is not valid: {error}"
    if len(sources) != len(translations):
        return "the translation has other branches than its source"
    found = (_damage(*pair, flags) for pair in zip(sources, translations, strict=True))
    return next(filter(None, found), None)


def _damage(source: str, translation: str, flags: Sequence[str]) -> str | None:
    wanted, written = ([x[0] for x in placeholders(text, flags)] for text in (source, translation))
    is_formatted = _patterns_of(tuple(flags)) or any(x[0] == "%" for x in wanted)
    written = [x for x in written if is_formatted or x[0] != "%"]  # German's "19 %-Steuer" is no directive
    if lost := Counter(wanted) - Counter(written):
        return f"the translation lost {', '.join(lost)}"
    if added := Counter(written) - Counter(wanted):
        return f"the translation added {', '.join(added)}"
    if list(filter(is_ordered, wanted)) != list(filter(is_ordered, written)):
        return "the translation changed the order of placeholders that have no name or number"
    if _nesting(source) != _nesting(translation):
        return "the translation's tags are not nested as the source's are"
    for sign in "{}|" + "%~" * bool(is_formatted):
        if source.count(sign) != translation.count(sign):
            return f"the translation has more or fewer of the sign {sign}"
    if any(check(source, "\n") != check(translation, "\n") for check in (str.startswith, str.endswith)):
        return "the translation begins or ends with other line ends"
    return None


@lru_cache(256)
def _patterns_of(flags: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(x for names, x in PATTERNS_OF_FLAGS.items() if any(re.fullmatch(names, y) for y in flags))


@cache
def _pattern(flagged: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join([*flagged, *ANYWHERE]), re.ASCII)


def _nesting(text: str) -> list[str]:
    """The pairs that a text's tags form, sorted; if they are not well nested, the tags in their order."""
    tags = (
        [x for x in tags_of(text, ()) if text[x.span[0]] == "<" and x.side != NEITHER] if "</" in text else []
    )
    pairs = ["".join(text[slice(*span)] for span in pair if span) for pair in enclosures(tags)]
    return sorted(pairs) or [text[slice(*tag.span)] for tag in tags]
