"""A cue's text as turns: what one speaker says, apart from the markup, dash and name around it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from fairseq_control.text.marks import Mark, take_marks

TAG = r"</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}"
MARKUP = re.compile(f"(?:{TAG})+")
DASH = r"[-–—‐](?![-\d])"
LABEL = r"(?P<label>[^\W\d_][\w .'-]{1,24}):\s+"
HEAD = re.compile(rf"(?:{TAG}|\s)*(?P<dash>{DASH})?(?:{TAG}|\s)*(?:{LABEL})?(?:{TAG}|[\s♪♫])*")
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
SECOND_DASH = re.compile(rf"(?<=[.!?…>]) +(?=(?:{TAG})*{DASH})")


@dataclass
class Turn:
    cue: int  # its place in the file
    head: str
    text: str
    tail: str
    marks: list[Mark]  # markup inside the text
    speaker: str | None
    is_new_speaker: bool
    translation: str = ""
    lines: list[str] = field(default_factory=list)  # of the translation

    @property
    def lead(self) -> str:
        """What the viewer sees before the text."""
        return MARKUP.sub("", self.head)

    @property
    def trail(self) -> str:
        return MARKUP.sub("", self.tail)


def turns_of(cue: int, lines: Sequence[str], space: str, unescaped: Callable[[str], str]) -> Iterator[Turn]:
    groups: list[list[str]] = []
    for line in filter(None, map(str.strip, lines)):
        for part in SECOND_DASH.split(line) if _head(line)["dash"] else [line]:
            if not groups or _names_a_speaker(part):
                groups.append([])
            groups[-1].append(part)
    for group in groups:
        # Each line may have its own italics, and the translation breaks elsewhere.
        text = re.sub(r"</([ibu])>\n<\1>", "\n", "\n".join(group)).replace("\n", space)
        head = _head(text)
        rest = text[head.end() :]
        end = len(rest)
        while tail := re.search(rf"(?:{TAG}|[\s♪♫])\Z", rest[:end]):
            end = tail.start()
        bare, marks = take_marks(rest[:end], MARKUP)
        voice = VOICE.search(head[0])
        speaker = voice[1].strip() if voice else head["label"]
        yield Turn(cue, head[0], unescaped(bare), rest[end:], marks, speaker, bool(head["dash"]))


def _head(text: str) -> re.Match[str]:
    """A speaker's name is in capitals. Other words before a colon are text."""
    match = HEAD.match(text)
    if match and match["label"] and not match["label"].isupper():
        match = HEAD.match(text, 0, match.start("label"))
    assert match  # every part is optional
    return match


def _names_a_speaker(line: str) -> bool:
    head = _head(line)
    return bool(head["dash"] or head["label"] or VOICE.search(head[0]))
