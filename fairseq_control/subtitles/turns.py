"""A cue's text as turns: what one speaker says, apart from the markup, dash and name around it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from fairseq_control.translate.protection.marks import TAG, Mark, take_marks

MARKUP = re.compile(f"(?:{TAG})+")
DASH = r"[-–—‐](?!-)|>>|&gt;&gt;"
LABEL = r"(?P<label>[^\W\d_][\w .'#-]{1,24}?)(?: ?[(\[][^()\[\]]*[)\]])?:\s+"
DIRECTION = "&lrm;|&rlm;|[\u200e\u200f]"
HEAD = re.compile(rf"(?:{TAG}|{DIRECTION}|\s)*(?P<dash>{DASH})?(?:{TAG}|\s)*(?:{LABEL})?(?:{TAG}|[\s♪♫])*")
TAIL = re.compile(rf"(?:{TAG}|[\s♪♫—]|--+)\Z")
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
SECOND_VOICE = re.compile(r"(?<=[^\s>])\s*(?=<v[ .])|(?<=</v>)\s*(?=<v[ .])")
SECOND_DASH = re.compile(rf"(?<=[.!?…>]) +(?=(?:{TAG})*(?:{DASH}))")
COLOUR = re.compile(r"<font[^>]*>|<c\.[^>]*>")
RUBY = re.compile(r"<rt>.*?(?:</rt>|(?=</ruby>))|</?ruby>")  # ruby readings are not translated
ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]")


@dataclass
class Turn:
    """What one speaker says in one cue."""

    cue: int  # the cue's index in the file
    head: str  # the markup, dash and name before the text, which are not translated
    text: str
    tail: str  # the markup and signs after the text
    marks: list[Mark]  # markup inside the text
    speaker: str | None
    is_new_speaker: bool
    translation: str = ""
    lines: list[str] = field(default_factory=list)  # of the translation

    @property
    def lead(self) -> str:
        """What the viewer sees before the text."""
        return re.sub(DIRECTION, "", MARKUP.sub("", self.head)).replace("&gt;", ">")

    @property
    def trail(self) -> str:
        """What the viewer sees after the text."""
        return MARKUP.sub("", self.tail)


def turns_of(cue: int, lines: Sequence[str], space: str, unescaped: Callable[[str], str]) -> Iterator[Turn]:
    """Split a cue's lines into turns. `space` joins the lines of one turn."""
    groups: list[list[str]] = []
    for line in filter(None, (part.strip() for x in lines for part in SECOND_VOICE.split(RUBY.sub("", x)))):
        for part in SECOND_DASH.split(line) if _head(line)["dash"] else [line]:
            if not groups or _starts_a_turn(part, groups[-1][-1]):
                groups.append([])
            groups[-1].append(part)
    for group in groups:
        # Each line may have its own italics, and the translation breaks elsewhere.
        text = re.sub(r"</([ibu])>\n<\1>", "\n", "\n".join(group)).replace("\n", space)
        head = _head(text)
        rest = text[head.end() :]
        end = len(rest)
        while tail := TAIL.search(rest[:end]):
            end = tail.start()
        bare, marks = take_marks(rest[:end], MARKUP)
        voice = VOICE.search(head[0])
        speaker = voice[1].strip() if voice else head["label"]
        yield Turn(cue, head[0], unescaped(bare), rest[end:], marks, speaker, bool(head["dash"]))


def _head(text: str) -> re.Match[str]:
    """Match what precedes a turn's text. Words before a colon are a name only if they are in capitals."""
    match = HEAD.match(text)
    if match and match["label"] and not match["label"].isupper():
        match = HEAD.match(text, 0, match.start("label"))
    assert match  # every part is optional
    return match


def _starts_a_turn(line: str, before: str) -> bool:
    """Whether a line has a new speaker (a dash, a name or a colour), or either line is in brackets."""
    head, colours = _head(line), [COLOUR.findall(_head(x)[0]) for x in (line, before)]
    has_new_colour = bool(colours[0]) and colours[0] != colours[1]
    is_sound = any(ASIDE.fullmatch(MARKUP.sub("", x)) for x in (line, before))
    return bool(head["dash"] or head["label"] or VOICE.search(head[0])) or has_new_colour or is_sound
