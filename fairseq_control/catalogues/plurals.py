"""The plural forms of a language, from Babel's copy of the Unicode CLDR, and what to translate for each."""

import gettext
import re
from collections.abc import Sequence
from functools import cache
from os.path import commonprefix

from babel import Locale, UnknownLocaleError
from babel.messages.plurals import get_plural

from data_prep.common.errors import InputError
from fairseq_control.catalogues.messages import Message, Sample
from fairseq_control.catalogues.placeholders import is_ordered, placeholders
from fairseq_control.translate.icu.branches import OTHER_SAMPLE
from fairseq_control.translate.protection.substitutes import NUMERIC

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
NUMBERS = range(200)  # enough to meet every form but those for fractions and millions
SIMPLE_RULES = ("(n != 1)", "(n > 1)")
COUNTER = r"(?i)\W(?:n|counter|\w*count)\W|\A%L?n\Z"  # beside the names and formats of NUMERIC
UNNAMED = r"%(?:\d\$)?[s@]|%\d|\{\d?\}|\$\d"
ALSO_FOR_ZERO = "this form is also used for 0, but the singular does not show the number"


def gettext_rule(code: str) -> str | None:
    """The value of the header Plural-Forms for a language, if it is known."""
    if not (locale := _locale(code)):
        return None
    rule = get_plural(locale)
    usual = f"nplurals={rule.num_plurals}; plural={rule.plural_expr};"
    # The CLDR gives French and its relatives a form for millions, which gettext's catalogues do not have.
    forms = list(filter(None, gettext_forms(usual)))
    simple = (f"nplurals=2; plural={x};" for x in SIMPLE_RULES)
    return next((x for x in simple if gettext_forms(x) == forms), usual)


def gettext_forms(rule: str) -> list[list[int]]:
    """For each form of a Plural-Forms header, the numbers that take it."""
    try:
        if not (match := re.fullmatch(r"nplurals *= *([1-9]) *; *plural *=([^;]+);*", rule.strip())):
            raise ValueError("write nplurals=N; plural=EXPRESSION;")
        chosen = list(map(gettext.c2py(match[2].strip()), NUMBERS))
        if not set(chosen) <= set(range(int(match[1]))):
            raise ValueError("it chooses a form beyond nplurals")
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"Plural-Forms: {rule} is not valid: {error}") from error
    return [[n for n in NUMBERS if chosen[n] == form] for form in range(int(match[1]))]


@cache
def categories(code: str, is_ordinal: bool = False) -> dict[str, list[int]]:
    """The numbers in each plural category of a language. It is empty if the language is not known."""
    if not (locale := _locale(code)):
        return {}
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    return {x: [n for n in NUMBERS if rule(n) == x] for x in CATEGORIES if x in {*rule.tags, "other"}}


def plural_form(plural: Message, singular: str, numbers: Sequence[int]) -> Message:
    """What to translate for the form that these numbers take: the singular or the plural, with a number."""
    own, wanted = ([x[0] for x in placeholders(text, plural.flags)] for text in (singular, plural.text))
    if 1 in numbers and 2 not in numbers and _is_part_of(own, wanted):
        message = plural._replace(text=singular)
        if sorted(own) == sorted(wanted):
            return with_sample(message, plural.text, 1)
        if len(numbers) <= 2:  # "One file" will not do for a form that is also for 21, as in Russian
            return message._replace(problems=(ALSO_FOR_ZERO,) * (0 in numbers))
    preferred = [n for n in numbers if n == OTHER_SAMPLE] + [n for n in numbers if n > 1] + [*numbers]
    return with_sample(plural, singular, preferred[0] if preferred else OTHER_SAMPLE)


def with_sample(message: Message, other_form: str, number: int) -> Message:
    """The message with a number for the placeholder that counts.

    Its name or format shows which that is, or that the other form lacks it. Of several, it is the last one
    before the two forms differ.
    """
    found = [x for x in placeholders(message.text, message.flags) if x[0][0] != "<" and x[0] != "%%"]
    likeliest_first = (
        [x.span() for x in found if re.search(COUNTER, x[0])],
        [x.span() for x in found if x[0] not in other_form],
        [x.span() for x in found if re.search(NUMERIC, x[0])],
        [x.span() for x in found if re.fullmatch(UNNAMED, x[0])],
    )
    spans = next(filter(None, likeliest_first), [])
    if not spans:
        return message
    shared = len(commonprefix([message.text, other_form]))
    return message._replace(
        sample=Sample(number, max((x for x in spans if x[0] <= shared), default=spans[0]))
    )


def _is_part_of(own: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether a string with its own placeholders can be formatted with the arguments of those wanted."""
    ordered, all_ordered = (list(filter(is_ordered, x)) for x in (own, wanted))
    return set(own) <= set(wanted) and ordered == all_ordered[: len(ordered)]


def _locale(code: str) -> Locale | None:
    """The locale for a code, or else for its language alone, as for de_Informal."""
    for name in (code.replace("-", "_"), re.split("[-_@.]", code)[0]):
        try:
            return Locale.parse(name)
        except (UnknownLocaleError, ValueError):
            continue
    return None
