"""XLIFF 1.2 and 2. A new target gets a state that marks it as machine output."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.catalogues.inline import InlineReader, as_xml
from fairseq_control.catalogues.messages import (
    Catalogue,
    Change,
    Languages,
    Message,
    Translations,
    changed,
    max_length,
    space_before,
    split_flags,
)
from fairseq_control.catalogues.xml_tree import Element, parse, with_attributes
from fairseq_control.formats.cues import LINE_END

TARGET_MARK = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}  # in version 1.2
SEGMENT_MARK = {"state": "translated", "subState": "fairseq-control:mt"}  # in version 2
UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
FINISHED_STATES = ("final", "signed-off", "reviewed")
INHERITED = ("translate", "xml:space", "maxwidth", "size-unit")


class Unit(NamedTuple):
    """A <trans-unit> of version 1.2, or a <segment> of version 2."""

    name: str
    element: Element
    source: Element
    target: Element | None
    attributes: Mapping[str, str]  # its own, and those that it inherits


def read(text: str, name: str, languages: Languages) -> Catalogue:
    text = re.sub(r"""\A(\ufeff?<\?xml[^>]*encoding\s*=\s*["'])(?!(?i:utf-8))[^"']*""", r"\1UTF-8", text)
    root = parse(text, name)
    if root.name != "xliff":
        raise InputError(f"{name} is not XLIFF: its root element is <{root.name}>")
    if not root.child("file"):
        raise InputError(f"{name} is not XLIFF: it has no <file>")
    if root.attributes.get("version", "").startswith("2"):
        scopes, source_key, target_key = [root], "srcLang", "trgLang"
    else:
        scopes, source_key, target_key = list(root.children("file")), "source-language", "target-language"

    changes: list[Change] = []
    todo: list[Unit] = []
    kept = 0
    for scope in scopes:
        languages.check_source(scope.attributes.get(source_key), name)
        units, declared = list(_units(scope, {})), scope.attributes.get(target_key)
        is_translated = any(x.target and x.target.text().strip() and not _is_copy(x) for x in units)
        is_template = languages.is_template(declared, is_translated, name)
        if not languages.is_target(declared):
            changes.append(_with_attributes(text, scope, {target_key: languages.target_tag("-")}))
        units = list(filter(_is_translatable, units))
        todo += (own := [x for x in units if is_template or _needs_translation(x)])
        kept += len(units) - len(own)
    messages = [_message(text, unit) for unit in todo]
    line_end = first[0] if (first := LINE_END.search(text)) else "\n"

    def write(translations: Translations) -> str:
        new = list(changes)
        for unit, message, translation in zip(todo, messages, translations, strict=True):
            if translation is not None:
                uses_cdata = "<![CDATA[" in text[slice(*unit.source.span)]
                content = re.sub(r"(?<!\r)\n", line_end, as_xml(translation, message, uses_cdata))
                new += _unit_changes(text, unit, content, languages)
        return changed(text, new)

    return Catalogue(messages, kept, write)


def _units(parent: Element, around: Mapping[str, str]) -> Iterator[Unit]:
    for element in parent.children("file", "body", "group", "trans-unit", "unit"):
        attributes = {name: around[name] for name in INHERITED if name in around} | element.attributes
        name = f"unit {attributes.get('id', 'without an id')}"
        if element.name == "unit":
            yield from _segments(name, element, attributes)
        elif element.name != "trans-unit":
            yield from _units(element, attributes)
        elif source := element.child("seg-source") or element.child("source"):
            target = element.child("target")
            state = {"state": target.attributes.get("state", "")} if target else {}
            yield Unit(name, element, source, target, attributes | state)


def _segments(name: str, unit: Element, attributes: Mapping[str, str]) -> Iterator[Unit]:
    """The segments of a unit, which share its size restriction in proportion to their lengths."""
    segments = [(x, source) for x in unit.children("segment") if (source := x.child("source"))]
    restriction = next((x for key, x in attributes.items() if key.endswith(":sizeRestriction")), "")
    limit = re.fullmatch(r"(?:.*,)?(\d{1,9})", restriction)
    spacing = sum(
        len(x.text()) for ignorable in unit.children("ignorable") for x in ignorable.children("source")
    )
    total = sum(len(source.text()) for _, source in segments)
    for number, (segment, source) in enumerate(segments, start=1):
        own = {**attributes, **segment.attributes}
        if limit and total:
            own["maxwidth"] = str(max(1, (int(limit[1]) - spacing) * len(source.text()) // total))
        numbered = f"{name}, segment {number}" if len(segments) > 1 else name
        yield Unit(numbered, segment, source, segment.child("target"), own)


def _flags(unit: Unit) -> list[str]:
    return split_flags(unit.attributes.get("weblate-flags", ""))


def _is_translatable(unit: Unit) -> bool:
    has_content = any(isinstance(x, Element) or x.strip() for x in unit.source.content)
    return has_content and unit.attributes.get("translate") != "no" and "read-only" not in _flags(unit)


def _is_copy(unit: Unit) -> bool:
    return bool(unit.target and unit.target.text().split() == unit.source.text().split())


def _needs_translation(unit: Unit) -> bool:
    """Whether the target is missing or empty, or a copy of the source whose state calls it untranslated."""
    state = unit.attributes.get("state")
    if unit.attributes.get("approved") == "yes" or state in FINISHED_STATES:
        return False
    if not unit.target or (_is_copy(unit) and state in UNTRANSLATED_STATES):
        return True
    return all(not x.strip() if isinstance(x, str) else _is_empty_mark(x) for x in unit.target.content)


def _is_empty_mark(element: Element) -> bool:
    return element.name == "mrk" and not element.content


def _message(text: str, unit: Unit) -> Message:
    inline, attributes = InlineReader(text, unit.source), unit.attributes
    source = inline.text
    if {**attributes, **unit.source.attributes}.get("xml:space") != "preserve":
        source = re.sub(r"(?<=\S) *\n[ \t]+(?=\S)", " ", source)  # the file's own indentation
    width, size_unit = attributes.get("maxwidth", "").strip(), attributes.get("size-unit", "char")
    flags, problems = _flags(unit), []
    if width and size_unit != "char":
        problems.append(f"its maxwidth of {width} is not checked, because its size-unit is {size_unit}")
    elif width:
        flags.append(f"max-length:{width}")
    elements = tuple(inline.elements.items())
    return Message(unit.name, source, max_length(flags), flags, elements=elements, problems=tuple(problems))


def _unit_changes(text: str, unit: Unit, content: str, languages: Languages) -> Iterator[Change]:
    source, target = unit.source, unit.target
    if unit.element.name == "segment":
        yield _with_attributes(text, unit.element, SEGMENT_MARK)
    values = {} if unit.element.name == "segment" else dict(TARGET_MARK)
    if "xml:space" in source.attributes:
        values["xml:space"] = source.attributes["xml:space"]
    if target and "xml:lang" in target.attributes and not languages.is_target(target.attributes["xml:lang"]):
        values["xml:lang"] = languages.target_tag("-")
    tag = f"{(target or source).prefix}target"
    opening = re.sub(r"\s*/>\Z", ">", text[slice(*target.opening)]) if target else f"<{tag}>"
    element = f"{with_attributes(opening, values)}{content}</{tag}>"
    if target:
        yield target.span, element
    else:
        yield (source.span[1], source.span[1]), space_before(text, source.span[0]) + element


def _with_attributes(text: str, element: Element, values: Mapping[str, str]) -> Change:
    return element.opening, with_attributes(text[slice(*element.opening)], values)
