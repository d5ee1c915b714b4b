"""Plain text: each line is a text to translate."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fairseq_control.controls.request import Request
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.segment import Result, Segment


class LineSettings(NamedTuple):
    """What is asked of a line's translation."""

    requests: Sequence[Request] = ({},)  # the line is translated once for each
    max_chars: int | None = None
    isometric: bool | None = False
    keep: Sequence[str] = ()
    reference: str | None = None
    glossary: Glossary | None = None


def read_line(text: str, settings: LineSettings, id: Any = None) -> list[Segment]:
    """A segment for each request."""
    budget = Budget.of(text, settings.max_chars, settings.isometric)
    return [
        Segment(text, x, budget, settings.keep, settings.reference, id, settings.glossary)
        for x in settings.requests
    ]


def write_line(results: Sequence[Result]) -> str:
    """The translation for each request, separated by tabs. Several can therefore hold no tabs themselves."""
    if len(results) == 1:
        return results[0].text
    return "\t".join(result.text.replace("\t", " ") for result in results)
