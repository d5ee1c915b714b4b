"""Keeping numbers whole: with their signs, their digits, and separators of one convention."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from fairseq_control.translate.protection.spans import Span, blanked

NUMBER = r"\d+(?:[.,]\d+| \d{3}\b)*"
COMPOUND_NUMBER = rf"{NUMBER}(?:[-–/:]{NUMBER})*"  # a phone number or a date
TIME = r"(?<![\d:])\d\d?(?::[0-5]\d){1,2}(?!\d)"
SIGNS = "−+±∓~∼≈≠≤≥⩽⩾<>×÷√"
CURRENCIES = "$¢£¥\u20a0-\u20bf"
UNIT = rf"(?:[%‰℃℉{CURRENCIES}]|°(?: ?[CF]\b)?)"
# "\0" stands for a placeholder, which may be a number too.
AMOUNT = rf"(?:{COMPOUND_NUMBER}|\0+(?:[/:.][\0\d]+)*|[¼-¾⅐-⅞])[¼-¾⅐-⅞⁻⁰¹²³⁴-⁹′″]*"
VALUE = rf"(?:[{CURRENCIES}§№] ?)?{AMOUNT}(?: ?{UNIT})?"
QUANTITY = (
    rf"(?:\b[A-Za-z] ?[≈≠≤≥<>×*] ?[A-Za-z]\b)|"
    rf"(?:(?:\+/-|[<>!]=|(?<![-=])[{SIGNS}]) ?)?(?:(?<![\w\0.,)%-])[-–−+])?{VALUE}"
    rf"(?:(?: ?(?:\+/-|[{SIGNS}=*^·]) ?|[x–-])[-−]?{VALUE})*(?:[+×](?!\w))?"
)
HAS_SIGN = rf"[{SIGNS}=*^\0]|\A[-–]"


def signed_quantities(text: str, placeholders: Iterable[Span], unknown: Set[str]) -> Iterator[Span]:
    """The numbers and placeholders that form a whole with a sign, as in −20 °C, ≥ {age} and 800×600.

    A number with only a unit that the model knows is left out, so that $50 may become "50 Dollar".
    """
    text = blanked(text, placeholders, "\0")
    if "\0" in text or re.search(rf"[-–{SIGNS}=*^]", text) or not unknown.isdisjoint(text):
        for match in re.finditer(QUANTITY, text):
            is_keycap = text.startswith("\ufe0f", match.end())
            if not is_keycap and (re.search(HAS_SIGN, match[0]) or not unknown.isdisjoint(match[0])):
                yield match.span()


def checked_numbers(text: str) -> list[str]:
    """The times, the numbers with a separator, and those of three digits or more. Others may become words."""
    found = re.findall(f"{TIME}|{NUMBER}", text)
    return [number for number in found if not number.isdigit() or len(number) > 2]


def has_separator(text: str) -> bool:
    """Whether a text has a number that shows a convention, as 2.5 does and the version 1.2.3 does not."""
    return any(re.search("[.,]", number) and _values(number) for number in re.findall(NUMBER, text))


def has_numbers(translation: str, numbers: Sequence[str]) -> bool:
    """Whether a translation has each time, and the digits of each number that has three or more."""
    wanted = Counter(_digits(x) for x in set(numbers) if ":" not in x and len(_digits(x)) > 2)
    times = {_time(*number.split(":")) for number in numbers if ":" in number}
    has_digits = wanted <= Counter(map(_digits, set(re.findall(NUMBER, translation))))
    return has_digits and (not times or times <= set(_times(translation)))


def misspelled_numbers(translation: str, numbers: Sequence[str], is_fixed: bool) -> list[tuple[Span, str]]:
    """The numbers of a translation that must get the source's form back, each with that form.

    New separators stay only if every number has them and keeps its value, which 1.250.50 does not.
    `is_fixed` says that a protected term has a number in the source's form.
    """
    by_digits = defaultdict(list)
    for number in dict.fromkeys(x for x in numbers if ":" not in x):
        by_digits[_digits(number)].append(number)
    wrong, converted = [], []
    for match in re.finditer(NUMBER, translation):
        own = by_digits.get(_digits(match[0]))
        if not (own and checked_numbers(match[0])):
            continue
        if match[0] in own:
            is_fixed |= has_separator(match[0])
        elif same := [x for x in own if _values(x) & _values(match[0])]:
            converted.append((match.span(), same[0]))
        else:
            wrong.append((match.span(), own[0]))
            is_fixed |= has_separator(own[0])
    return wrong + converted if is_fixed else wrong


def _times(text: str) -> Iterator[tuple[int, ...]]:
    """All that may be a time in a translation, such as 10:30, 10.30, 10 h 30 and a bare 10."""
    part = r"(?:(?:[:.]| ?(?:h|min) ?|[^\W\d])([0-5]\d)(?!\d))?"
    for hour, minutes, seconds in re.findall(rf"(?<!\d)(\d\d?)(?!\d){part}{part}", text):
        yield from (_time(hour, minutes), _time(hour, minutes, seconds))


def _time(hour: str, minutes: str, seconds: str = "") -> tuple[int, ...]:
    """A time on the 12-hour clock, as 7:45 pm may rightly become 19:45."""
    return int(hour) % 12, int(minutes or 0), int(seconds or 0)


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
