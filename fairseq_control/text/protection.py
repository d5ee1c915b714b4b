"""Getting the user's terms, and what the model cannot read, through a translation unharmed.

A term stays in the sentence as long as the model copies it. Failing that, a name stands in for it, and then
a number: models copy both, and inflect the sentence around them. The last resort is to take it out.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from data_prep.subwords import Subwords, normalise
from fairseq_control.text.marks import Mark, put_marks, take_marks

NAMES = ("Tom", "John", "Mary", "Bob", "Alice", "Paul", "Peter", "Anna")
JOINERS = ("Po", "Pc", "Sm")  # Unicode's categories
NUMBERS = ("25", "18", "30", "50", "40", "15", "60", "80")
# Letters that run into words. In scripts without spaces, any character may end a term.
LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff]"


@dataclass(frozen=True)
class Disguise:
    """A sentence as the model gets it."""

    text: str
    stand_ins: Sequence[tuple[str, str]] = ()  # each with its term
    marks: Sequence[Mark] = ()

    def undo(self, translation: str) -> str | None:
        """None if the translation has lost a term or repeats one."""
        if self.stand_ins:
            terms = dict(self.stand_ins)
            pattern = _whole_words(terms, ending="s?")  # a genitive's s stays
            if sorted(pattern.findall(translation)) != sorted(stand_in for stand_in, _ in self.stand_ins):
                return None
            translation = pattern.sub(lambda match: terms[match[0]], translation)
        return put_marks(translation, self.marks).strip() if self.marks else translation


class Protection:
    def __init__(self, subwords: Subwords, terms: Iterable[str]) -> None:
        self.known = subwords.characters
        terms = [term for term in map(normalise, terms) if term]
        self.listed = _whole_words(terms) if terms else None

    def disguises(self, sentence: str) -> Iterator[Disguise]:
        """The best first. The last cannot fail."""
        text = normalise(sentence)
        if "’" in text and "’" not in self.known:
            text = re.sub(r"(?<=\w)’(?=\w)", "'", text)
        unknown = set(text) - self.known
        listed = self.listed.findall(text) if self.listed else []
        if not unknown and not listed:
            yield Disguise(text)
            return
        letters = "".join(x for x in unknown if x.isalnum())
        words = re.findall(rf"(?:{LETTER}|[{letters}\u0300-\u036f])+", text) if letters else []
        terms = [*listed, *(word for word in words if not set(letters).isdisjoint(word))]
        # An address or a name like AT&T is one term, if the model cannot read what holds it together.
        joiners = re.escape("".join(x for x in unknown if unicodedata.category(x) in JOINERS))
        if joiners:
            chunks = (x.strip(".,;:!?()\"'") for x in text.split())
            terms += [x for x in chunks if re.search(rf"{LETTER}[{joiners}]+{LETTER}", x) and x.isascii()]
        pattern = _whole_words(terms) if terms else re.compile("(?!)")
        # A keycap emoji begins with a digit that the model knows.
        others = re.escape("".join(x for x in unknown if not x.isalnum()))
        symbols = re.compile(rf"(?:[\d#*](?=\ufe0f)|[{others}])+" if others else "(?!)")

        found = pattern.findall(text)
        distinct = list(dict.fromkeys(found))
        choices = [
            [x for x in pool if x not in text and self.known.issuperset(x)] for pool in (NAMES, NUMBERS)
        ]
        if self.known.issuperset("".join(distinct)):
            choices.insert(0, distinct)
        for choice in choices:
            if len(choice) >= len(distinct):
                chosen = dict(zip(distinct, choice, strict=False))
                bare, marks = take_marks(pattern.sub(lambda match: chosen[match[0]], text), symbols)  # noqa: B023
                yield Disguise(bare, [(chosen[term], term) for term in found], marks)
        bare, marks = take_marks(text, re.compile(f"{pattern.pattern}|{symbols.pattern}"))
        yield Disguise(bare, (), marks)


def has_words(text: str) -> bool:
    """Numbers and punctuation alone are copied: a model would invent words for them."""
    return any(unicodedata.category(character).startswith("L") for character in text)


def _whole_words(terms: Iterable[str], ending: str = "") -> re.Pattern[str]:
    def edge(character: str, guard: str) -> str:
        return guard if re.match(LETTER, character) else ""

    choices = (
        edge(x[0], f"(?<!{LETTER})") + re.escape(x) + edge(x[-1], f"(?={ending}(?!{LETTER}))")
        for x in sorted(set(terms), key=lambda term: (-len(term), term))
    )
    return re.compile("|".join(choices))
