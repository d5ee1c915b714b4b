"""XLIFF's inline elements. The translator sees a pair of them as <1>…</1>, and a single one as {name_1}."""

import re
from collections.abc import Iterator
from itertools import count
from xml.sax.saxutils import escape

from fairseq_control.catalogues.messages import Message
from fairseq_control.catalogues.xml_tree import Element

ENCLOSING = ("g", "pc", "mrk")
STARTS, ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")


class InlineReader:
    """Writes the content of a <source> as one string. `elements` then has the XML for each stand-in."""

    def __init__(self, document: str, source: Element) -> None:
        self.document, self.elements = document, dict[str, str]()
        plain = source.text()
        self._numbers = (n for n in count(1) if f"{n}>" not in plain and f"_{n}}}" not in plain)
        self._singles: dict[str, str] = {}  # the stand-in for each element's XML
        self.text = "".join(self._pieces(source))

    def _pieces(self, parent: Element) -> Iterator[str]:
        partners = _partners(parent)
        numbers: dict[int, int] = {}  # of the pairs that are open, by the index of their end
        hidden = range(0)  # the indices from an <sm translate="no"> to its <em>
        for index, item in enumerate(parent.content):
            if index in hidden:
                continue
            if isinstance(item, str):
                yield item
            elif item.name in ENCLOSING and item.content and not _is_protected(item):
                number = next(self._numbers)
                yield self._stand_in(f"<{number}>", *item.opening)
                yield from self._pieces(item)
                yield self._stand_in(f"</{number}>", *item.closing)
            elif index in partners and _is_protected(item):
                hidden, last = range(index, partners[index] + 1), parent.content[partners[index]]
                assert isinstance(last, Element)
                yield self._stand_in(f"{{item_{next(self._numbers)}}}", item.span[0], last.span[1])
            elif index in partners:
                numbers[partners[index]] = number = next(self._numbers)
                yield self._stand_in(f"<{number}>", *item.span)
            elif index in numbers:
                yield self._stand_in(f"</{numbers[index]}>", *item.span)
            else:
                yield self._single(item)

    def _single(self, element: Element) -> str:
        xml, attributes = self.document[slice(*element.span)], element.attributes
        if xml not in self._singles:
            number = next(self._numbers)
            # The name tells the translator whether the element stands for a number.
            shown = attributes.get("equiv-text") or attributes.get("disp") or element.text()
            label = "_".join(["item", *re.findall("[A-Za-z]+", shown)[-2:]])
            is_break = attributes.get("ctype") == "lb" or attributes.get("subType") == "xlf:lb"
            is_word = not (is_break or element.name in (*STARTS, *ENDS, "it"))
            stand_in = f"{{{label}_{number}}}" if is_word else f"<{'br ' * is_break}{number}/>"
            self._singles[xml] = self._stand_in(stand_in, *element.span)
        return self._singles[xml]

    def _stand_in(self, stand_in: str, start: int, end: int) -> str:
        self.elements[stand_in] = self.document[start:end]
        return stand_in


def as_xml(translation: str, message: Message, uses_cdata: bool) -> str:
    """The content of a <target>, with the message's elements in place of their stand-ins."""
    elements = dict(message.elements)
    pieces = re.split(f"({'|'.join(map(re.escape, elements))})", translation) if elements else [translation]
    return "".join(elements.get(x) or _escaped(x, uses_cdata) for x in pieces if x)


def _escaped(text: str, uses_cdata: bool) -> str:
    return f"<![CDATA[{text}]]>" if uses_cdata and "]]>" not in text else escape(text, {"\r": "&#13;"})


def _is_protected(element: Element) -> bool:
    return element.attributes.get("translate") == "no" or element.attributes.get("mtype") == "protected"


def _partners(parent: Element) -> dict[int, int]:
    """The index of each element that starts a pair, such as <bpt>, with the index of the one that ends it."""
    unclosed: dict[str, list[int]] = {}
    found = {}
    for index, item in enumerate(parent.content):
        if isinstance(item, str):
            continue
        key = item.attributes.get("rid") or item.attributes.get("startRef") or item.attributes.get("id", "")
        # Angular writes a pair as <x id="START_LINK_1"/> and <x id="CLOSE_LINK"/>.
        angular = re.fullmatch(r"(START|CLOSE)_(\w+?)(?:_\d+)?", key)
        side, key = angular.groups() if angular else ("", key)
        if item.name in STARTS or side == "START":
            unclosed.setdefault(key, []).append(index)
        elif (item.name in ENDS or side == "CLOSE") and unclosed.get(key):
            found[unclosed[key].pop()] = index
    return found
