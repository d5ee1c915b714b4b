"""A glossary, and finding its terms in a source sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.subwords import normalise
from data_prep.languages import Language
from fairseq_control.translate.glossary.forms import forms_of, tokens_of, words_of

MAX_TERM_CHARACTERS = 200

Words = tuple[str, ...]  # in lower case


class Term(NamedTuple):
    """An entry of a glossary."""

    source: str
    target: str


class Occurrence(NamedTuple):
    """A term at its place in a source sentence."""

    start: int
    end: int
    term: Term
    is_inflected: bool

    def moved(self, by: int) -> "Occurrence":
        return self._replace(start=self.start + by, end=self.end + by)


class Glossary(Mapping[str, str]):
    """The translations that terms must get, each in its dictionary form: `Glossary({"account": "Konto"})`.

    It is indexed on first use, so let all segments share one. Threads may share it too.

    Args:
        entries: A mapping from source terms to target terms, or pairs of them.
        languages: The source and the target language, if known. A model for others then refuses it.
    """

    def __init__(
        self,
        entries: Mapping[str, str] | Iterable[tuple[str, str]] = (),
        languages: tuple[str, str] | None = None,
    ) -> None:
        if isinstance(entries, str | bytes) or not isinstance(entries, Iterable):
            raise InputError(f"a glossary is made from a mapping or from pairs of terms, not {entries!r}")
        self.languages = languages
        self._targets: dict[str, str] = {}
        self._indexes: dict[str, _Index] = {}
        for entry in entries.items() if isinstance(entries, Mapping) else entries:
            source, target = _checked(entry)
            if (first := self._targets.setdefault(source, target)) != target:
                raise InputError(f'"{source}" has two translations, "{first}" and "{target}"; keep one')

    def __getitem__(self, source: str) -> str:
        return self._targets[source]

    def __iter__(self) -> Iterator[str]:
        return iter(self._targets)

    def __len__(self) -> int:
        return len(self._targets)

    def __repr__(self) -> str:
        return f"<Glossary of {len(self):,} terms>"

    def find(self, text: str, language: Language, any_case: bool = False) -> list[Occurrence]:
        """The terms in a text, in order. Of two that overlap, the longer wins.

        An acronym or a name is found only with its capitals, unless `any_case` is set.
        """
        if language.code not in self._indexes:
            self._indexes[language.code] = _Index(map(Term._make, self._targets.items()), language)
        found = self._indexes[language.code].occurrences(text)
        found = (x for x in found if any_case or not _lacks_capitals(x, text))
        taken, chosen = bytearray(len(text)), []
        for x in sorted(found, key=lambda x: (x.start - x.end, x.is_inflected, _other_case(x, text))):
            if not any(taken[x.start : x.end]):
                taken[x.start : x.end] = b"\1" * (x.end - x.start)
                chosen.append(x)
        return sorted(chosen)


class _Index:
    """The terms by their words. The time of a look-up does not depend on the number of terms."""

    def __init__(self, terms: Iterable[Term], language: Language) -> None:
        self.terms: dict[Words, list[Term]] = defaultdict(list)
        for term in terms:
            self.terms[words_of(term.source)].append(term)
        self.beginnings = {words[:size] for words in self.terms for size in range(1, len(words) + 1)}
        self.lemmas: dict[str, list[str]] = defaultdict(list)  # the listed words that have this form
        for word in sorted({word for words in self.terms for word in words}):
            for form in forms_of(word, language):
                self.lemmas[form].append(word)

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        begun: list[tuple[int, Words]] = []  # where each match that may go on started, and its words
        for token in tokens_of(text):
            lemmas = self.lemmas.get(words_of(token[0])[0], ())
            longer = ((start, (*words, x)) for start, words in [*begun, (token.start(), ())] for x in lemmas)
            begun = [(start, words) for start, words in longer if words in self.beginnings]
            for start, words in begun:
                for term in self.terms.get(words, ()):
                    yield Occurrence(start, token.end(), term, words_of(text[start : token.end()]) != words)


def _checked(entry: object) -> Term:
    if not (isinstance(entry, tuple | list) and len(entry) == 2 and all(isinstance(x, str) for x in entry)):
        raise InputError(f"a glossary's entry is a source term and a target term, not {entry!r}")
    term = Term(*map(normalise, entry))
    for side in term:
        if not words_of(side) or re.search(r"[\0-\x1f\ud800-\udfff]", side):
            raise InputError(f"a term is empty or is not text, in the glossary's entry {tuple(entry)!r}")
        if len(side) > MAX_TERM_CHARACTERS:
            raise InputError(f'the term "{side[:30]}…" has more than {MAX_TERM_CHARACTERS} characters')
    return term


def _lacks_capitals(occurrence: Occurrence, text: str) -> bool:
    """Whether an ordinary word stands where the term is an acronym or a name, as "it" for "IT"."""
    source, target = occurrence.term
    is_name = source == target or any(x[0][1:] != x[0][1:].lower() for x in tokens_of(source))
    return is_name and _capitals(text[occurrence.start : occurrence.end]) < _capitals(source)


def _capitals(text: str) -> int:
    return sum(map(str.isupper, text))


def _other_case(occurrence: Occurrence, text: str) -> int:
    """How far the letter case in the text is from that in the glossary."""
    return abs(_capitals(text[occurrence.start : occurrence.end]) - _capitals(occurrence.term.source))
