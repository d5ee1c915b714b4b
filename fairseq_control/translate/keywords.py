"""Turning the arguments of `Translator.translate`, `nbest` and `variants` into segments."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from data_prep.common.errors import InputError
from data_prep.common.text import TextFile
from fairseq_control.controls.request import Request, RequestParser, Value
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.glossary.table import Languages, parse_glossary
from fairseq_control.translate.segment import Segment

T = TypeVar("T")
PerText: TypeAlias = T | Sequence[T]  # one value for all texts, or a list with one for each
# A request as on the command line, or as attributes by name.
Variant: TypeAlias = PerText[str] | Mapping[str, Value]
GlossaryLike: TypeAlias = Mapping[str, str] | str | os.PathLike[str] | None


def segments_from_keywords(
    parser: RequestParser,
    texts: str | Iterable[str],
    variants: Sequence[Variant],
    attributes: Mapping[str, PerText[Value]],
    max_chars: PerText[int | None],
    isometric: PerText[bool | None],
    keep: str | Iterable[str] | None,
    references: PerText[str] | None,
    glossary: Glossary | None,
) -> list[Segment]:
    """A segment for each text under the first variant, then under the second, and so on.

    A segment's id is the number of its text, from 1.
    """
    texts = _checked_texts(texts)
    count = len(texts)
    terms = [keep] if isinstance(keep, str) else list(map(str, keep or ()))
    limits = _for_each_text("max_chars", max_chars, count), _for_each_text("isometric", isometric, count)
    budgets = list(map(Budget.of, texts, *limits))
    rows = list(zip(texts, budgets, _for_each_text("references", references, count), strict=True))
    segments = []
    for variant in variants:
        requests = _requests(parser, variant, attributes, count)
        for row, (text, budget, reference) in enumerate(rows):
            segments.append(Segment(text, requests[row], budget, terms, reference, row + 1, glossary))
    return segments


def as_glossary(glossary: GlossaryLike, languages: Languages) -> Glossary | None:
    """The glossary that a mapping or a file holds."""
    if isinstance(glossary, str | os.PathLike):
        return parse_glossary(TextFile(Path(glossary)).text(), languages, str(glossary))
    return glossary if isinstance(glossary, Glossary | None) else Glossary(glossary)


def _checked_texts(texts: Any) -> list[str]:
    if isinstance(texts, Mapping):
        raise InputError("texts is a string or a list of strings, not a dict; pass its values() as a list")
    found = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str | bytes) else [texts]
    for number, text in enumerate(found, start=1):
        if not isinstance(text, str):
            raise InputError(f"text {number} is not a string: {text!r}")
    return found


def _for_each_text(name: str, value: Any, count: int) -> list[Any]:
    if value is None or np.isscalar(value):
        return [value] * count
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{name} is one value or a list with one for each text, not {value!r}")
    if len(values := list(value)) != count:
        raise InputError(f"{name} has {len(values)} values for {count} texts")
    return values


def _requests(
    parser: RequestParser, variant: Variant, attributes: Mapping[str, PerText[Value]], count: int
) -> list[Request]:
    """The request for each text. Each distinct one is parsed once."""
    written, named = ("", variant) if isinstance(variant, Mapping) else (variant, {})
    values = [*named.items(), *attributes.items()]
    names = [name for name, _ in values]
    columns = [_for_each_text(name, value, count) for name, value in [("attr_weights", written), *values]]
    parsed: dict[str, Request] = {}
    requests = []
    for row in zip(*columns, strict=True):
        key = repr(row)  # a wrong value may not be hashable, and True equals 1
        if key not in parsed:
            parsed[key] = parser.parse(row[0] or "", values=zip(names, row[1:], strict=True))
        requests.append(parsed[key])
    return requests
