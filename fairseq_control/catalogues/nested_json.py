"""JSON files of strings, nested to any depth: those of i18next, Vue, FormatJS, Chrome and Flutter (ARB).

Such a file has one language and no place for a mark, so existing translations come from a second file.
"""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.catalogues.messages import (
    Catalogue,
    Change,
    Languages,
    Message,
    Translations,
    changed,
    space_before,
)
from fairseq_control.catalogues.plurals import CATEGORIES, categories, plural_form, with_sample
from fairseq_control.translate.protection.spans import Span

logger = logging.getLogger(__name__)

STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
PLURAL_KEY = re.compile(rf"(|.*_)({'|'.join(CATEGORIES)})")  # as in file_one, or an object of one and other
# In Chrome's and FormatJS's files each string is an object with one of these keys, and notes beside it.
MESSAGE_KEYS, NOTE_KEYS = {"message", "defaultMessage"}, {"description", "placeholders", "meaning", "id"}
LOCALE = ("@@locale",)

Path = tuple[str | int, ...]


class Pairs(list[tuple[str, Any]]):
    """An object's members in order, with any that repeat a key."""


class Leaf(NamedTuple):
    """A string in the file, or a plural form to add before the member that has these spans."""

    path: Path
    text: str
    span: Span
    key_span: Span
    is_added: bool = False


def read(text: str, name: str, languages: Languages, existing: str | None = None) -> Catalogue:
    """Read the source language's file. `existing` is the content of the target language's file."""
    leaves = _leaves(text, name)
    changes: list[Change] = []
    for leaf in leaves:
        if leaf.path == LOCALE:
            languages.check_source(leaf.text, name)
            changes.append((leaf.span, json.dumps(languages.target_tag("_"))))
    strings = list(_with_plurals(_translatable(leaves), languages.target_tag("_")))
    old = {} if existing is None else _existing(existing, languages, {leaf.path for leaf, _ in strings})
    messages = [message for leaf, message in strings if leaf.path not in old]

    def write(translations: Translations) -> str:
        new, left = list(changes), iter(translations)
        for leaf, message in strings:
            translation = old.get(leaf.path) or next(left) or message.text
            if leaf.is_added:
                start, colon = leaf.key_span[0], text[leaf.key_span[1] : leaf.span[0]]
                member = f"{_quoted(str(leaf.path[-1]))}{colon}{_quoted(translation)}"
                new.append(((start, start), f"{member},{space_before(text, start)}"))
            elif translation != leaf.text:
                new.append((leaf.span, _quoted(translation)))
        return changed(text, new)

    return Catalogue(messages, len(strings) - len(messages), write)


def _leaves(text: str, name: str) -> list[Leaf]:
    """The string values. Walking the parsed file meets its keys and strings in the order of the text."""
    spans = (match.span() for match in STRING.finditer(text))

    def walk(value: Any, path: Path, key_span: Span) -> Iterator[Leaf]:
        if isinstance(value, str):
            yield Leaf(path, value, next(spans), key_span)
        elif isinstance(value, Pairs):
            for key, member in value:
                yield from walk(member, (*path, key), next(spans))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from walk(item, (*path, index), key_span)

    try:
        root = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=Pairs, parse_int=float)
        if not isinstance(root, list):
            raise InputError(f"{name} is not a catalogue: it holds neither an object nor an array")
        return list(walk(root, (), (0, 0)))
    except json.JSONDecodeError as error:
        advice = "; for JSON lines, give --format jsonl" if error.msg == "Extra data" else ""
        raise InputError(f"{name}, line {error.lineno}: not valid JSON: {error.msg}{advice}") from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply") from error


def _translatable(leaves: Sequence[Leaf]) -> list[Leaf]:
    """The strings without metadata, such as ARB's "@key" and the descriptions in Chrome's messages.json."""
    leaves = [x for x in leaves if not re.match(r"@|\$schema\Z", str(x.path[0]))]
    messages = [x for x in leaves if len(x.path) == 2 and x.path[1] in MESSAGE_KEYS]
    described = {x.path[0] for x in messages}
    if all(x.path[0] in described and x.path[1:] and x.path[1] in MESSAGE_KEYS | NOTE_KEYS for x in leaves):
        leaves = messages
    return [x for x in leaves if x.text.strip()]


def _with_plurals(leaves: Sequence[Leaf], target: str) -> Iterator[tuple[Leaf, Message]]:
    """Each string with its message, and before each plural's `other` the forms that only the target has."""
    texts = {leaf.path: leaf.text for leaf in leaves}
    for leaf in leaves:
        parent, match = leaf.path[:-1], PLURAL_KEY.fullmatch(str(leaf.path[-1]))
        stem, own = match.groups() if match else ("", "")
        forms = (
            {x: texts[path] for x in CATEGORIES if (path := (*parent, stem + x)) in texts} if match else {}
        )
        if not ("other" in forms and ("one" in forms or "{{count" in forms["other"])):
            yield leaf, Message(_name(leaf.path), leaf.text)
            continue
        is_ordinal = stem.endswith("_ordinal_")
        numbers = categories(target, is_ordinal)
        for category in [x for x in numbers if own == "other" and x not in forms]:
            added = leaf._replace(path=(*parent, stem + category), is_added=True)
            yield added, _form(added.path, category, forms, numbers[category], is_ordinal)
        yield leaf, _form(leaf.path, own, forms, numbers.get(own, [1] * (own == "one")), is_ordinal)


def _form(
    path: Path, category: str, forms: Mapping[str, str], numbers: list[int], is_ordinal: bool
) -> Message:
    message = Message(_name(path), forms.get(category, forms["other"]))
    if is_ordinal:  # the source's ending, as in 2nd, would not suit the target's number
        return message
    if category == "zero" and category in forms:
        return with_sample(message, forms["other"], 0)
    plural = message._replace(text=forms["other"]) if category == "one" else message
    return plural_form(plural, forms.get("one", forms["other"]), numbers)


def _existing(text: str, languages: Languages, wanted: set[Path]) -> dict[Path, str]:
    name = "the file of existing translations"
    leaves = _leaves(text, name)
    languages.is_template(next((x.text for x in leaves if x.path == LOCALE), None), True, name)
    if unused := [x.path for x in _translatable(leaves) if x.path not in wanted]:
        first = _name(unused[0])
        logger.warning(
            "%d existing translations have no source and are left out, such as %s", len(unused), first
        )
    return {leaf.path: leaf.text for leaf in leaves if leaf.text.strip()}


def _name(path: Path) -> str:
    return ".".join(map(str, path))


def _quoted(text: str) -> str:
    # Half a surrogate pair can be written only as an escape.
    return json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace").decode()
