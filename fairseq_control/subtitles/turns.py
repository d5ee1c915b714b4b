"""A cue's text as turns: what one speaker says, apart from the markup, dash and name around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from data_prep.languages import Language
from fairseq_control.formats.cues import Document
from fairseq_control.subtitles.markup import Tag, partners, take_tags
from fairseq_control.subtitles.punctuation import ends_a_sentence
from fairseq_control.subtitles.speakers import LABEL, Names

DASH = r"[-–‐](?![-\d]|[.,$€£]\d)|—|>>|&gt;&gt;"  # directly before a number, it is a minus sign
NEGATIVE_NUMBER = re.compile(r"[-–‐][.,$€£]?\d")
DIRECTION = "&lrm;|&rlm;|[\u200e\u200f\u202a-\u202c]"
MUSIC = r"[♪♫♬♩]|(?<![^\s>}])#(?![^\s<{])"  # teletext has no note, and writes # instead
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
SECOND_VOICE = re.compile(r"(?<=[^\s>])\s*(?=<v[ .])|(?<=</v>)\s*(?=<v[ .])")
COLOUR = re.compile(r"<font[^>]*>|<c\.[^>]*>")
RUBY = re.compile(r"<rt>.*?(?:</rt>|(?=</ruby>))|</?ruby>")  # ruby readings are not translated
ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]")
PINNED = re.compile(r"\\(?:pos|move)\(")
STYLE_ACROSS_LINES = re.compile(r"</([ibu])>\n<\1>|\{\\([ibu])0\}\n\{\\\2[1]\}")


@dataclass(eq=False)
class Turn:
    """What one speaker says in one cue."""

    cue: int  # the cue's index in the file
    source: list[str]  # its lines as the file has them
    head: str  # the markup, dash and name before the text, which are not translated
    text: str
    tail: str  # the markup and signs after the text
    tags: list[Tag]  # the markup inside the text
    speaker: str | None
    is_new_speaker: bool
    is_sung: bool
    original: "Turn | None" = None  # in rolling captions, the earlier turn that this one shows again
    repeats: list["Turn"] = field(default_factory=list)  # the later turns that show this one again


class Head(NamedTuple):
    """What precedes a turn's text."""

    text: str
    has_dash: bool
    speaker: str | None


class TurnReader:
    """Splits the cues of one file into turns."""

    def __init__(self, document: Document, lang: Language) -> None:
        self.document, self.lang, tag = document, lang, document.markup.pattern
        self._dash = re.compile(rf"(?:{tag}|{DIRECTION}|\s)*(?P<dash>{DASH})?(?:{tag}|\s)*")
        self._before_text = re.compile(rf"(?:{tag}|{MUSIC}|\s)*")
        self._tail_item = re.compile(rf"{tag}|{MUSIC}|{DIRECTION}|[\s—]|--+")
        self._second_dash = re.compile(rf"(?<=\S) +(?=(?:{tag})*(?:{DASH}))")
        self._names = Names(self.shown(line) for cue in document.cues for line in cue.lines)

    def shown(self, text: str) -> str:
        """What the viewer sees of a text."""
        return re.sub(DIRECTION, "", self.document.unescaped(self.document.markup.sub("", text)))

    def turns(self, index: int, line_by_line: bool) -> Iterator[Turn]:
        """The turns of the cue at this index. With `line_by_line`, no turn has more than one line."""
        cue = self.document.cues[index]
        if PINNED.search(cue.place):  # a sign whose lines all begin with a capital is a list
            line_by_line |= not any(self.shown(line).lstrip()[:1].islower() for line in cue.lines)
        groups: list[list[str]] = []
        for line in self._lines(cue.lines):
            is_blank = groups and not (self.shown(line).strip() and self.shown("".join(groups[-1])).strip())
            if not groups or (not is_blank and (line_by_line or self._starts_a_turn(line, groups[-1]))):
                groups.append([])
            groups[-1].append(line)
        return (self._turn(index, group) for group in groups)

    def _lines(self, lines: Sequence[str]) -> Iterator[str]:
        """The lines, with a line that holds two speakers split in two."""
        parts = (part.strip() for line in lines for part in SECOND_VOICE.split(RUBY.sub("", line)))
        for line in filter(None, parts):
            gaps = self._second_dash.finditer(line) if self._head(line).has_dash else ()
            cuts = [x.start() for x in gaps if ends_a_sentence(self.shown(line[: x.start()]), self.lang)]
            yield from (line[start:end].strip() for start, end in pairwise([0, *cuts, len(line)]))

    def _starts_a_turn(self, line: str, turn: Sequence[str]) -> bool:
        """Whether a line has a new speaker, is a new line of a song, or is next to brackets."""
        head, first = self._head(line), self._head(turn[0])
        shown, before = self.shown(line).strip(), self.shown(turn[-1]).strip()
        colour = COLOUR.findall(head.text)
        return bool(
            head.has_dash
            or head.speaker
            or (colour and colour != COLOUR.findall(self._head(turn[-1]).text))
            or (first.has_dash and NEGATIVE_NUMBER.match(shown) and ends_a_sentence(before, self.lang))
            or ASIDE.fullmatch(shown)
            or ASIDE.fullmatch(before)
            or (re.match(MUSIC, shown) and any(map(str.isalpha, shown)))
            or re.search(rf"\w.*(?:{MUSIC})\Z", before[-50:])
            or (re.search(MUSIC, first.text) and shown[:1].isupper() and not shown.isupper())
        )

    def _turn(self, index: int, lines: list[str]) -> Turn:
        # Each line may have its own italics, and the translation breaks elsewhere.
        text = STYLE_ACROSS_LINES.sub("\n", "\n".join(lines)).replace("\n", self.lang.sentence_separator)
        head = self._head(text)
        start, end = len(head.text), len(text)
        for item in reversed(list(self._tail_item.finditer(text, start))):
            end = item.start() if item.end() == end else end
        is_sung = bool(re.search(MUSIC, self.shown(f"{head.text} {text[end:]}")))
        start, end = self._with_whole_pairs(text, start, end)
        words, tags = take_tags(text[start:end], self.document.markup, self.document.unescaped)
        speaker = head.speaker or self.document.cues[index].speaker
        return Turn(index, lines, text[:start], words, text[end:], tags, speaker, head.has_dash, is_sung)

    def _head(self, text: str) -> Head:
        dash = self._dash.match(text)
        assert dash  # every part is optional
        end, speaker = dash.end(), None
        label = LABEL.match(text, end)
        if label and self._names.is_name(label["name"], self.shown(text[label.end() :]), bool(dash["dash"])):
            end, speaker = label.end(), label["name"]
        signs = self._before_text.match(text, end)
        head = text[: signs.end() if signs else end]
        voice = VOICE.search(head)
        return Head(head, bool(dash["dash"]), voice[1].strip() if voice else speaker)

    def _with_whole_pairs(self, text: str, start: int, end: int) -> tuple[int, int]:
        """Widen the span of the words over the tags next to it whose partners are inside it."""
        tags = list(self.document.markup.finditer(text))
        for first, last in reversed(partners([tag[0] for tag in tags]).items()):
            opening, closing = tags[first], tags[last]
            if opening.end() == start and closing.start() < end and not VOICE.match(opening[0]):
                start = opening.start()
            if closing.start() == end and opening.start() >= start:
                end = closing.end()
        return start, end
