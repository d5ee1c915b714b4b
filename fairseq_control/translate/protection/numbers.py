"""Keeping numbers whole: with their signs, their digits, and separators of one convention."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from fairseq_control.translate.protection.spans import Span, blanked

NUMBER = r"\d+(?:[.,]\d+| \d{3}\b)*"
COMPOUND_NUMBER = rf"{NUMBER}(?:[-–/:]{NUMBER})*"  # a phone number or a date
SIGNS = "−+±∓~∼≈≠≤≥⩽⩾<>×÷√"
CURRENCIES = "$¢£¥\u20a0-\u20bf"
UNIT = rf"(?:[%‰℃℉{CURRENCIES}]|°(?: ?[CF]\b)?)"
# "\0" stands for a placeholder, which may be a number too.
AMOUNT = rf"(?:{COMPOUND_NUMBER}|\0+(?:[/:.][\0\d]+)*|[¼-¾⅐-⅞])[¼-¾⅐-⅞⁻⁰¹²³⁴-⁹′″]*"
VALUE = rf"(?:[{CURRENCIES}§№] ?)?{AMOUNT}(?: ?{UNIT})?"
QUANTITY = (
    rf"(?:\b[A-Za-z] ?[≈≠≤≥<>×] ?[A-Za-z]\b)|"
    rf"(?:(?:\+/-|[<>!]=|(?<![-=])[{SIGNS}]) ?)?(?:(?<![\w\0.,)%-])[-–−+])?{VALUE}"
    rf"(?:(?: ?(?:\+/-|[{SIGNS}=*^·]) ?|[x–-])[-−]?{VALUE})*(?:[+×](?!\w))?"
)
HAS_SIGN = rf"[{SIGNS}=*^\0]|\A[-–]"


def signed_quantities(text: str, placeholders: Iterable[Span], unknown: Set[str]) -> Iterator[Span]:
    """The numbers and placeholders that form a whole with a sign, as in −20 °C, ≥ {age} and 800×600.

    A number with only a unit that the model knows is left out, so that $5 may become "5 Dollar".
    """
    text = blanked(text, placeholders, "\0")
    if "\0" in text or re.search(rf"[-–{SIGNS}=*^]", text) or not unknown.isdisjoint(text):
        for match in re.finditer(QUANTITY, text):
            is_keycap = text.startswith("\ufe0f", match.end())
            if not is_keycap and (re.search(HAS_SIGN, match[0]) or not unknown.isdisjoint(match[0])):
                yield match.span()


def long_numbers(text: str) -> list[str]:
    """The numbers of three digits or more. Shorter numbers may rightly change, as hours do."""
    return [number for number in re.findall(NUMBER, text) if len(_digits(number)) > 2]


def has_numbers(translation: str, numbers: Sequence[str]) -> bool:
    """Whether a translation has the digits of each number."""
    return set(map(_digits, numbers)) <= set(map(_digits, long_numbers(translation)))


def misspelled_numbers(translation: str, numbers: Sequence[str]) -> Iterator[tuple[Span, str]]:
    """Where new separators give a number another value or none, as in 1.250.50, and the source's form."""
    by_digits = defaultdict(list)
    for number in dict.fromkeys(numbers):
        by_digits[_digits(number)].append(number)
    for match in re.finditer(NUMBER, translation):
        own = by_digits.get(_digits(match[0]))
        if own and not any(x == match[0] or _values(x) & _values(match[0]) for x in own):
            yield match.span(), own[0]


def _values(number: str) -> set[tuple[str, str]]:
    """The whole and the fractional digits of a number, read with a decimal point and with a decimal comma."""
    found = set()
    for point, group in (".,", ",."):
        whole = rf"\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|(?: \d{{3}})+)"
        if match := re.fullmatch(rf"({whole})(?:[{point}](\d+))?", number):
            found.add((_digits(match[1]), match[2] or ""))
    return found


def _digits(number: str) -> str:
    return "".join(filter(str.isdigit, number))
