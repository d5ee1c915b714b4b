"""SubStation Alpha subtitles: ASS and SSA. pysubs2 reads each event, and only its text is rewritten."""

import re
from itertools import takewhile

import pysubs2

from fairseq_control.formats.cues import (
    POSITION_TAG,
    Cue,
    Document,
    FileLine,
    error_at,
    file_lines,
    language_spans,
)

FIELDS = 10  # of an event; the last is its text, which may hold commas
USUAL_FORMAT = re.compile(
    r"(?:layer|marked),start,end,style,(?:name|actor),marginl,marginr,marginv,effect,text"
)
LINE_BREAK = re.compile(r"\\[Nn](?![^{}]{0,300}\})")  # but not in a comment
KARAOKE_CODE = re.compile(r"(?:[^,]*,){8}\s*(?:template|code)\b")  # the effect of an event that holds no text


class SubStation(Document):
    """An ASS or SSA file. Anything in braces is markup, and so is the drawing that follows a `\\p` tag."""

    markup = re.compile(r"\{(?=[^{}]*\\p[1-9])[^{}]*\}[^{]*|\{[^{}]*\}")

    def line_break(self) -> str:
        return r"\N"

    def unescaped(self, text: str) -> str:
        return text.replace(r"\h", "\xa0")


def read(text: str, name: str) -> SubStation:
    lines = list(file_lines(text))
    cues: list[Cue] = []
    is_in_events = has_events = False
    for line in lines:
        kind, _, fields = line.text.strip().lower().partition(":")
        if kind.startswith("[") and kind.endswith("]"):
            is_in_events = kind == "[events]"
            has_events |= is_in_events
        elif is_in_events and kind == "format" and not USUAL_FORMAT.fullmatch("".join(fields.split())):
            raise error_at(name, line, "the events' fields are not the usual ten of ASS or SSA")
        elif kind.rstrip() == "dialogue" and not KARAOKE_CODE.match(fields):
            cues.append(_cue(len(cues) + 1, line, name))
    if not (has_events or cues):
        raise error_at(name, lines[0], "this is not ASS or SSA, which has a section [Events]")
    header = list(takewhile(lambda line: not line.text.lstrip().startswith("["), lines[1:]))
    return SubStation(text, cues, language_spans(header))


def _cue(position: int, line: FileLine, name: str) -> Cue:
    content = line.text.partition(":")[2].rstrip()
    fields = content.split(",", FIELDS - 1)
    if len(fields) < FIELDS:
        raise error_at(name, line, f"an event has {FIELDS} fields, but this has {len(fields)}")
    # The layer and the margins are not needed, and pysubs2 would warn of odd ones.
    needed = ",".join(["Dialogue: 0", *fields[1:5], "0,0,0", *fields[8:]])
    try:
        (event,) = pysubs2.SSAFile.from_string(needed, format_="ass")
    except ValueError as error:
        raise error_at(name, line, f"cannot read a cue's times: {error}") from error
    end = line.start + len(line.text.rstrip())
    return Cue(
        str(position),
        line.number,
        event.start,
        event.end,
        (fields[1].strip(), fields[2].strip()),
        LINE_BREAK.split(event.text),
        (end - len(event.text), end),
        place=" ".join([event.style, *POSITION_TAG.findall(event.text)]),
        speaker=event.name.strip() or None,
    )
