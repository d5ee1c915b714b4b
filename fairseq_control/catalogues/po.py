"""gettext's PO and POT files. A new translation is marked fuzzy.

The entries are located here and edited in place, because a PO library would lay the whole file out anew.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from babel.messages.pofile import normalize

from data_prep.common.errors import InputError
from fairseq_control.catalogues.messages import (
    Catalogue,
    Change,
    Languages,
    Message,
    Translations,
    changed,
    max_length,
    split_flags,
)
from fairseq_control.catalogues.plurals import gettext_forms, gettext_rule, plural_form
from fairseq_control.formats.cues import LINE_END
from fairseq_control.translate.protection.spans import Span

STRING = r'"(?:[^"\\\r\n]|\\[abfnrtv"\\0-7]|\\x[\da-fA-F]{2})*"'
STRINGS = rf"{STRING}(?:\s*{STRING})*"
COMMENTS = r"(?:\s*#[^\r\n]*(?![^\r\n]))*\s*"
ENTRY = re.compile(
    rf"(?a)(?P<comments>{COMMENTS})(?:msgctxt\s*(?P<context>{STRINGS})\s*)?(?P<msgid>msgid)\s*(?P<singular>{STRINGS})\s*"
    rf"(?:msgid_plural\s*(?P<plural>{STRINGS})\s*(?P<forms>(?:\s*msgstr\[\d+\]\s*{STRINGS})+)"
    rf"|(?P<single>msgstr\s*{STRINGS}))(?!\s*(?:\"|msgstr))"
)
VALID_LINES = re.compile(rf"(?a){COMMENTS}(?:(?:msg(?:ctxt|id|id_plural|str|str\[\d+\])\s*)?{STRING}\s*)*")
LINE_START = r"(?<![^\r\n])[ \t]*"
MAX_WRAPPED = 2000  # characters; Babel takes quadratic time to wrap a very long word
NEW_HEADER = "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n"
# By convention, the translation of these is the translator's name or address.
CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")


class Entry(NamedTuple):
    line: int  # of its msgid
    singular: str
    plural: str | None
    translations: list[str]
    flags: list[str]
    is_header: bool
    comments: Span  # those after the last obsolete entry before it
    span: Span  # of its translations, with their keywords


def read(text: str, name: str, languages: Languages) -> Catalogue:
    text = text.removeprefix("\ufeff")  # gettext refuses a byte-order mark
    entries = list(_entries(text, name))
    header = next((x for x in entries if x.is_header), None)
    entries = [x for x in entries if not x.is_header]
    if not (header or entries):
        raise InputError(f"{name} has no msgid, so it is not a PO file")
    old_fields = header.translations[0] if header else ""
    declared = _field(old_fields, "Language")
    is_translated = any(set(x.translations) - {"", x.singular, x.plural} for x in entries)
    if languages.is_template(declared, is_translated, name):
        entries = [x._replace(translations=[""]) for x in entries]
    fields = _with_language(old_fields or NEW_HEADER, languages)
    forms = _forms(fields, name, languages) if any(x.plural is not None for x in entries) else []
    jobs = [(entry, own) for entry in entries if (own := _messages(entry, forms))]
    line_end = first[0] if (first := LINE_END.search(text)) else "\n"

    def write(translations: Translations) -> str:
        changes = list(_header_changes(text, header, fields)) if fields != old_fields else []
        left = iter(translations)
        for entry, own in jobs:
            changes += _entry_changes(text, entry, {form: next(left) for form in own}, len(forms))
        return changed(text, [(span, new.replace("\n", line_end)) for span, new in changes])

    kept = sum(any(x.translations) for x in entries) - sum(any(x.translations) for x, _ in jobs)
    return Catalogue([message for _, own in jobs for message in own.values()], kept, write)


def _entries(text: str, name: str) -> Iterator[Entry]:
    """The entries but for obsolete ones, which are comments."""
    place = counted = 0
    line = 1
    lines: dict[tuple[str | None, str], int] = {}  # of the entries so far, by context and msgid
    while match := ENTRY.match(text, place):
        line += len(LINE_END.findall(text, counted, match.start("msgid")))
        counted, (start, end) = match.start("msgid"), match.span("comments")
        start += max((x.end() for x in re.finditer(rf"{LINE_START}#~", text[start:end])), default=0)
        flags = split_flags(",".join(re.findall(rf"{LINE_START}#,([^\r\n]*)", text[start:end])))
        group = "forms" if match["forms"] else "single"
        translations = list(map(_unquoted, re.findall(STRINGS, match[group])))
        singular, plural = _unquoted(match["singular"]), match["plural"] and _unquoted(match["plural"])
        context = match["context"] and _unquoted(match["context"])
        if (first := lines.setdefault((context, singular), line)) != line:
            raise InputError(f"{name}, line {line}: this msgid is on line {first} too; msguniq merges them")
        indices = re.findall(r"msgstr\[(\d+)\]", re.sub(STRING, "", match["forms"] or ""))
        if indices != list(map(str, range(len(indices)))):
            raise InputError(f"{name}, line {line}: the plural's forms are not numbered from 0 in order")
        is_header = not singular and context is None
        yield Entry(line, singular, plural, translations, flags, is_header, (start, end), match.span(group))
        place = match.end()
    if not re.compile(COMMENTS).fullmatch(text, place):
        raise _syntax_error(text, place, name)


def _syntax_error(text: str, start: int, name: str) -> InputError:
    """The error for the entry that follows `start`: at its first bad line, or else at its beginning."""
    first, bad = (
        x.end() if (x := re.compile(y).match(text, start)) else start for y in (COMMENTS, VALID_LINES)
    )
    place, cause = bad, "expected a keyword such as msgid, and a string in quotes with valid escapes"
    if bad == len(text) or text[bad] == "#" or len(re.findall(r"(?m)^msgid\b", text[first:bad])) > 1:
        place, cause = first, "an entry needs msgid and msgstr, or msgid, msgid_plural and msgstr[0]"
    return InputError(f"{name}, line {len(LINE_END.findall(text, 0, place)) + 1}: not valid PO: {cause}")


def _unquoted(strings: str) -> str:
    """The text of adjacent strings, which have the escapes of C."""
    parts = (codecs.escape_decode(x[1:-1].encode())[0] for x in re.findall(STRING, strings))
    return b"".join(parts).decode(errors="replace")  # type: ignore[arg-type]


def _quoted(text: str) -> str:
    return normalize(text, width=76 if len(text) <= MAX_WRAPPED else 0)


def _field(fields: str, name: str) -> str | None:
    """A header field's value, unless it is missing or still a template's."""
    match = re.search(rf"(?im)^{name}:(.*)", fields)
    return match[1].strip() if match and not re.search("INTEGER|LANGUAGE", match[1]) else None


def _with_field(fields: str, name: str, value: str) -> str:
    fields, count = re.subn(rf"(?im)^{name}:.*", f"{name}: {value}", fields)
    return fields if count else f"{fields.rstrip()}\n{name}: {value}\n"


def _with_language(fields: str, languages: Languages) -> str:
    """The header with the charset of the output, and the target's language and plural forms."""
    if not re.search(r"(?i)charset=utf-8", fields):
        fields = _with_field(fields, "Content-Type", "text/plain; charset=UTF-8")
    declared = _field(fields, "Language")
    if not languages.is_target(declared):
        fields = _with_field(fields, "Language", languages.target_tag("_"))
    # Any rule in a template is that of the source language.
    has_own_rule = languages.is_target(declared) and _field(fields, "Plural-Forms")
    if not has_own_rule and (rule := gettext_rule(_field(fields, "Language") or "")):
        fields = _with_field(fields, "Plural-Forms", rule)
    return fields


def _forms(fields: str, name: str, languages: Languages) -> list[list[int]]:
    if not (rule := _field(fields, "Plural-Forms")):
        raise InputError(
            f"{name}: the plurals of {languages.target} are not known; add Plural-Forms to the header"
        )
    try:
        return gettext_forms(rule)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _messages(entry: Entry, forms: Sequence[Sequence[int]]) -> dict[int, Message]:
    """What an entry lacks, by the index of the form."""
    if not entry.singular or entry.singular in CREDITS or "read-only" in entry.flags:
        return {}
    name = f"line {entry.line}"
    message = Message(name, entry.plural or entry.singular, max_length(entry.flags), entry.flags)
    if entry.plural is None:
        return {} if entry.translations[0] else {0: message}
    return {
        form: plural_form(
            message._replace(name=f"{name}, msgstr[{form}]", entry=name), entry.singular, numbers
        )
        for form, numbers in enumerate(forms)
        if not any(entry.translations[form : form + 1])
    }


def _header_changes(text: str, header: Entry | None, fields: str) -> Iterator[Change]:
    if not header:
        yield (0, 0), f'msgid ""\nmsgstr {normalize(fields)}\n\n'
        return
    yield header.span, f"msgstr {normalize(fields, width=0)}"
    # A template's header is fuzzy until it is filled in.
    if fuzzy := re.compile(rf"{LINE_START}#, *fuzzy *(?:\r?\n|\r)").search(text, *header.comments):
        yield fuzzy.span(), ""


def _entry_changes(text: str, entry: Entry, new: dict[int, str | None], forms: int) -> Iterator[Change]:
    """Fill in and mark an entry. If one of its forms failed, it gets none of them."""
    is_complete = None not in new.values()
    filled = {form: x for form, x in enumerate(entry.translations) if x} | (new if is_complete else {})
    if entry.plural is None:
        yield entry.span, f"msgstr {_quoted(filled.get(0) or '')}"
    else:
        indices = range(max(forms, *(form + 1 for form in filled), 1))
        yield entry.span, "\n".join(f"msgstr[{x}] {_quoted(filled.get(x) or '')}" for x in indices)
    if not is_complete or "fuzzy" in entry.flags:
        return
    # gettext reads only an entry's last line of flags, and puts it before any previous msgid.
    if flags := list(re.compile(rf"{LINE_START}#,").finditer(text, *entry.comments)):
        yield (flags[-1].end(), flags[-1].end()), " fuzzy,"
    else:
        previous = re.compile(rf"{LINE_START}#\|").search(text, *entry.comments)
        place = previous.start() if previous else entry.comments[1]
        yield (place, place), "#, fuzzy\n"
