"""Rewriting a message in the terms that the translator protects, and its translation back."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fairseq_control.catalogues.access_keys import AccessKey, AccessKeys
from fairseq_control.catalogues.messages import Change, Message, changed
from fairseq_control.catalogues.placeholders import is_ordered, placeholders
from fairseq_control.catalogues.plurals import categories
from fairseq_control.translate.icu.categories import with_categories
from fairseq_control.translate.icu.syntax import has_choice
from fairseq_control.translate.protection.spans import blanked, covered
from fairseq_control.translate.protection.verbatim import is_positional, verbatim_spans

# A line end that only wraps a sentence. The translator would end the sentence there, but not at a written \n.
WRAP = r"(?<=[^\n]{30}[\w,\0]) ?\r?\n[ \t]*(?=[a-z][a-z' ,]|\0 [a-z])"
# What parts the plural forms of Symfony, Laravel and Vue, as in "{0} No files|[1,*] Some files".
INTERVAL = r"(?:\{\d+\}|[\[\]]-?\w+, ?[\w*]+[\[\]]) ?"
FORM_START = rf"\A{INTERVAL}(?=.*\| ?{INTERVAL})| ?\|+ ?(?:{INTERVAL})?"
IN_WORD = r"(?<=[^\W\d_])''?(?=[^\W\d_])"


class Masked(NamedTuple):
    """A message as the translator gets it."""

    text: str
    source: str  # what its translation must match: the message, with any ICU branches that the target adds
    stand_ins: Sequence[tuple[str, str]] = ()  # each with what it replaces, in order
    key: AccessKey | None = None
    doubles_ampersands: bool = False
    quotes_with_apostrophes: bool = False  # as ICU and Java do
    doubles_apostrophes: bool = True  # Angular and Flutter would show both

    def restored(self, translation: str, lang: str) -> str:
        # To ICU and Java an apostrophe begins a quotation. A typographic one is safe in every syntax.
        if "'{" not in self.text:
            translation = re.sub(r"(?<=[^\W\d_])'(?=\{\w)", "’", translation)
        if self.quotes_with_apostrophes:
            translation = re.sub(IN_WORD, "’", translation)
        if not self.doubles_apostrophes:
            translation = re.sub(r"(?<!')''(?!['{}#<|])", "'", translation)
        if self.doubles_ampersands:
            translation = re.sub(r"(?<!\S)&(?!\S)", "&&", translation)
        originals = defaultdict(list)
        for stand_in, original in reversed(self.stand_ins):
            originals[stand_in].append(original)
        if self.key:
            translation = self.key.put_into(translation, len(self.source), lang)
        if originals:
            pattern = "|".join(map(re.escape, originals))
            translation = re.sub(pattern, lambda x: (originals[x[0]] or [x[0]]).pop(), translation)
        return translation


def masked(message: Message, keys: AccessKeys, lang: str) -> Masked:
    """Mask a message for translation into `lang`. An ICU message with bad syntax raises InputError."""
    text = message.text
    if has_choice(text):
        text = with_categories(text, categories(lang), categories(lang, is_ordinal=True))
        return Masked(text, text, quotes_with_apostrophes=True, doubles_apostrophes="''" in message.text)
    changes = sorted(_stand_ins(message))
    stand_ins = [(new, text[slice(*span)]) for span, new in changes]
    key = keys.find(text)
    if key and key.place not in covered(span for span, _ in changes):
        changes.append(((key.place, key.place + 1), ""))
    else:
        key = None
    text = changed(text, changes)
    quotes = "java-format" in message.flags or ("{" in text and bool(re.search(r"\w''\w", text)))
    doubles = " && " in text and " & " not in text and (bool(key) or keys.uses("&"))
    text = re.sub(IN_WORD, "'", text) if quotes else text
    return Masked(
        text.replace(" && ", " & ") if doubles else text, message.text, stand_ins, key, doubles, quotes
    )


def _stand_ins(message: Message) -> Iterator[Change]:
    """Stand-ins for the count, for placeholders that the translator does not know, and for line ends."""
    text = message.text
    found, verbatim = placeholders(text, message.flags), verbatim_spans(text)
    visible = blanked(text, [*verbatim, *(x.span() for x in found)], "\0")
    starts = [x.span() for x in re.finditer(FORM_START, text)] if "|" in visible and "\t" not in text else []
    starts = [(a, b) for a, b in starts if not a or "|" in visible[a:b]]
    yield from ((span, "\t") for span in starts)
    if "\n" in text and "\\n" not in text and not starts:
        yield from ((match.span(), "\\n") for match in re.finditer(WRAP, visible))

    taken, known = covered(starts), covered(verbatim)
    for index, match in enumerate(x for x in found if x.start() not in taken and x[0][0] != "<"):
        # The translator keeps the order of placeholders that begin with a colon.
        colon = ":" * is_ordered(match[0])
        if message.sample and message.sample.span == match.span():
            yield match.span(), f"{{{colon}#{message.sample.number}}}"
        elif not known.issuperset(range(*match.span())) or (colon and not is_positional(match[0])):
            yield match.span(), f"{{{colon}value__{index}}}"
