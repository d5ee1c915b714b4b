"""What the catalogue formats share: the strings to translate, and editing a file in place."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from data_prep.common.errors import InputError
from data_prep.languages import language
from fairseq_control.translate.protection.spans import Span, between, interleaved

Change = tuple[Span, str]  # new text for a part of a file
Translations = Sequence[str | None]  # one for each message; None leaves it untranslated


class Sample(NamedTuple):
    """The number for which a plural form is translated, and the placeholder that shows it."""

    number: int
    span: Span


class Message(NamedTuple):
    """One string to translate. Each plural form is a message of its own."""

    name: str  # where a person finds it: its line, id or key
    text: str
    max_chars: int | None = None
    flags: Sequence[str] = ()  # gettext's, which name the syntax of its placeholders
    sample: Sample | None = None
    elements: Sequence[tuple[str, str]] = ()  # the stand-ins in `text` for inline elements, with their XML
    problems: tuple[str, ...] = ()  # doubts about any translation of it
    entry: str | None = None  # shared by the forms that are written together or not at all

    def size(self, text: str) -> int:
        """The characters of the text or a translation that count towards the limit."""
        return len(text) - sum(len(x) * text.count(x) for x, _ in self.elements)

    def shown(self, text: str) -> str:
        """The text or a translation with its inline elements, for a person to read."""
        for stand_in, element in self.elements:
            text = text.replace(stand_in, element)
        return text


class Catalogue(NamedTuple):
    """A file that has been read. Each format has a function `read(text, name, languages)` that gives one."""

    messages: list[Message]
    kept: int  # how many of its entries have a translation already
    write: Callable[[Translations], str]  # gives the file's new content


class Languages(NamedTuple):
    """The model's source and target language."""

    source: str
    target: str

    def target_tag(self, separator: str) -> str:
        """The target's code as a catalogue writes it, such as de, pt-BR or pt_BR."""
        code, (first, *subtags) = language(self.target).code, re.split("[-_]", self.target)
        return separator.join([code, *subtags]) if first.lower() == code else code

    def check_source(self, declared: str | None, name: str) -> None:
        if declared and not _is_same(declared, self.source):
            raise InputError(
                f"{name} has {declared} as its source, but the model translates from {self.source}"
            )

    def is_target(self, declared: str | None) -> bool:
        return bool(declared and _is_same(declared, self.target))

    def is_template(self, declared: str | None, has_translations: bool, name: str) -> bool:
        """Whether a file is the source language's own. Raise InputError if it is for a third language."""
        if not declared or self.is_target(declared):
            return False
        if has_translations or not _is_same(declared, self.source):
            raise InputError(
                f"{name} is a catalogue for {declared}, but the model translates into {self.target}; "
                "give the template, or the catalogue for that language"
            )
        return True


def max_length(flags: Iterable[str]) -> int | None:
    """The limit in Weblate's flag max-length."""
    found = (re.fullmatch(r'max-length: *"?0*([1-9]\d{0,8})"?', flag) for flag in flags)
    return min((int(match[1]) for match in found if match), default=None)


def split_flags(text: str) -> list[str]:
    return [flag.strip() for flag in text.split(",") if flag.strip()]


def changed(text: str, changes: Iterable[Change]) -> str:
    """The text with changes that do not overlap. Insertions at one place keep their order."""
    ordered = sorted(changes, key=lambda change: change[0])
    return interleaved(between(text, [span for span, _ in ordered]), [new for _, new in ordered])


def space_before(text: str, place: int) -> str:
    """The line end and indentation before a place, or else the spaces, with which to lay out a sibling."""
    start = place
    while start and text[start - 1] in " \t":
        start -= 1
    line_end = next((x for x in ("\r\n", "\n", "\r") if text.endswith(x, 0, start)), "")
    return line_end + text[start:place]


def _is_same(declared: str, code: str) -> bool:
    return language(re.split("[@.]", declared)[0]).code == language(code).code  # as in sr@latin
