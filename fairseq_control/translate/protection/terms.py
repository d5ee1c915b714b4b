"""Finding what must not be translated."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set

from data_prep.common.subwords import normalise

UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # in these scripts, any character may end a term
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
NOTHING = re.compile("(?!)")  # never matches
VERBATIM = re.compile(
    r"""\b(?:https?://|www\.)[^\s<>"]*[\w/]  # a link
    | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+  # an address
    | (?<!\w)[@\#][^\W\d]\w*  # a handle or a hashtag
    | \$?\{\{?[\w.\#]*\}?\} | (?<!\d)%(?:\d\$|\(\w+\))?[sdif](?!\w)  # a program's placeholder
    """,
    re.VERBOSE | re.ASCII,
)
NUMBER = re.compile(r"\d+(?:[.,]\d+| \d{3}\b)*")
JOINERS = ("Po", "Pc", "Sm")  # the Unicode categories of symbols that join words, as & and _ do
COMPOUND_NUMBER = re.compile(rf"{NUMBER.pattern}(?:[-–/:]{NUMBER.pattern})*")  # a phone number or a date

Span = tuple[int, int]


def unreadable_terms(text: str, unknown: Set[str]) -> list[str]:
    """The words with a letter in `unknown`, and expressions with such a symbol, as in AT&T or 5 €."""
    letters = "".join(x for x in unknown if x.isalnum())
    joiners = re.escape("".join(x for x in unknown if unicodedata.category(x) in JOINERS))
    units = re.escape("".join(x for x in unknown if unicodedata.category(x) == "Sc" or x in "%‰°℃℉§№"))
    found = []
    if letters:
        words = re.findall(rf"(?:{_letter(text)}|[{letters}\u0300-\u036f])+", text)
        found += [word for word in words if not set(letters).isdisjoint(word)]
    if joiners:
        chunks = (x.strip(".,;:!?()\"'") for x in text.split() if x.isascii() and "<" not in x)
        found += [x for x in chunks if re.search(rf"\w[{joiners}]+\w", x)]
    if units:
        found += re.findall(rf"\b{NUMBER.pattern} ?[{units}][CF]?|[{units}] ?{NUMBER.pattern}", text)
    return found


def long_numbers(text: str) -> set[str]:
    """The digits of each number that has three or more. Shorter numbers may rightly change, as hours do."""
    return {digits for number in NUMBER.findall(text) if len(digits := re.sub(r"\D", "", number)) > 2}


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap merged into one."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def occurring(terms: Sequence[str], texts: Iterable[str]) -> list[str]:
    """The terms whose words all occur in the texts. A pattern for every term of a long list is slow."""
    if not terms:
        return []
    word = re.compile(f"{_letter(None)}+")
    present = {x for text in texts for x in word.findall(normalise(text))}
    return [term for term in terms if present.issuperset(word.findall(normalise(term)))]


def whole_words(terms: Iterable[str], text: str | None = None, ending: str = "") -> re.Pattern[str]:
    """A pattern that matches the terms as whole words, with a straight or a curly apostrophe.

    A term may be followed by the pattern `ending`. With `text`, the result compiles faster, but is valid only
    for that text and parts of it.
    """
    letter = _letter(text)
    ordered = sorted(set(terms), key=lambda term: (-len(term), term))
    choices = "|".join(re.sub("['’]", "['’]", re.escape(x)) for x in ordered)
    start, end = f"(?:(?<!{letter})|(?!{letter}))", f"(?:(?<!{letter})|(?={ending}(?!{letter})))"
    return re.compile(f"{start}(?:{choices}){end}") if choices else NOTHING


def _letter(text: str | None) -> str:
    """A pattern for one letter of a script that separates its words by spaces.

    With `text`, it excludes only the unspaced letters in that text: compiling their whole ranges takes longer
    than translating a sentence.
    """
    if text is None:
        return rf"[^\W{UNSPACED}]"
    return rf"[^\W{''.join(sorted(set(UNSPACED_LETTER.findall(text))))}]"
