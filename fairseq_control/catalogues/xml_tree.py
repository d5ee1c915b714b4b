"""Parsing XML with expat into elements that know their place in the text, so that it can be edited there."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

from data_prep.common.errors import InputError
from fairseq_control.translate.protection.spans import Span

MAX_DEPTH = 100
ATTRIBUTE = r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')"""
START_TAG = re.compile(rf"<[^\s/>]+(?:{ATTRIBUTE})*\s*/?>")


@dataclass(slots=True)
class Element:
    name: str  # without its prefix
    prefix: str  # with its colon
    attributes: dict[str, str]
    opening: Span
    closing: Span = (0, 0)  # empty for an element such as <x/>
    content: list["Element | str"] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return self.opening[0], self.closing[1]

    def children(self, *names: str) -> Iterator["Element"]:
        return (x for x in self.content if isinstance(x, Element) and x.name in names)

    def child(self, name: str) -> "Element | None":
        return next(self.children(name), None)

    def text(self) -> str:
        return "".join(x if isinstance(x, str) else x.text() for x in self.content)


def parse(text: str, name: str) -> Element:
    """The root of a document. Entities are refused, so that no other file is read and nothing expands."""
    data, parser = text.encode(), expat.ParserCreate("UTF-8")
    stack = [Element("", "", {}, (0, 0))]
    bytes_done = characters_done = 0

    def place() -> int:
        nonlocal bytes_done, characters_done
        characters_done += len(data[bytes_done : parser.CurrentByteIndex].decode())
        bytes_done = parser.CurrentByteIndex
        return characters_done

    def error(cause: str) -> InputError:
        return InputError(f"{name}, line {parser.CurrentLineNumber}: {cause}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_DEPTH:
            raise error(f"elements are nested more than {MAX_DEPTH} deep")
        prefix, colon, local = tag.rpartition(":")
        opening = START_TAG.match(text, place())
        assert opening  # expat has just read it
        stack.append(Element(local, prefix + colon, attributes, opening.span()))
        stack[-2].content.append(stack[-1])

    def end(_: str) -> None:
        element = stack.pop()
        after = element.opening[1]
        is_empty = text[after - 2] == "/"
        element.closing = (after, after) if is_empty else (place(), text.index(">", place()) + 1)

    def refuse_entity(entity: str, *_: object) -> None:
        raise error(f"the entity {entity} is not read, for safety; write its text in its place")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda characters: stack[-1].content.append(characters)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as cause:
        raise error(f"not valid XML: {expat.ErrorString(cause.code)}") from cause
    return next(x for x in stack[0].content if isinstance(x, Element))


def with_attributes(tag: str, values: Mapping[str, str]) -> str:
    """A start tag with these attributes changed or added."""
    left = dict(values)

    def updated(match: re.Match[str]) -> str:
        return (
            match[0].removesuffix(match[2]) + quoteattr(left.pop(match[1])) if match[1] in left else match[0]
        )

    tag = re.sub(ATTRIBUTE, updated, tag)
    end = len(tag.rstrip("/>").rstrip())
    return tag[:end] + "".join(f" {name}={quoteattr(x)}" for name, x in left.items()) + tag[end:]
