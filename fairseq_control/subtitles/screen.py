"""Laying translations out in their cues."""

from collections.abc import Sequence

from data_prep.common.errors import InputError
from fairseq_control.formats.subtitles import Document
from fairseq_control.subtitles.breaks import wrap
from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.sentences import Speech
from fairseq_control.subtitles.turns import Turn, turns_of
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.marks import put_marks

MAX_CUE_CHARACTERS = 2000


class Screen:
    """The cues, as the viewer sees the translations so far."""

    def __init__(self, document: Document, limits: Limits, space: str, name: str) -> None:
        self.document, self.limits = document, limits
        for cue in document.cues:
            if sum(map(len, cue.lines)) > MAX_CUE_CHARACTERS:
                raise InputError(f"{name}, cue {cue.name}: more than {MAX_CUE_CHARACTERS:,} characters")
        self.turns = [
            list(turns_of(i, x.lines, space, document.unescaped)) for i, x in enumerate(document.cues)
        ]

    def show(self, speech: Speech, translation: str) -> None:
        speech.deal(
            translation,
            [self._room(turn, [len(x.text) for x in self.turns[turn.cue]]) for turn in speech.turns],
        )
        for turn in speech.turns:
            turn.lines = wrap(
                turn.translation, self.limits.line_chars, self._lines(turn), len(turn.lead), len(turn.trail)
            )

    def budget(self, speech: Speech, translation: str) -> Budget | None:
        """None if its cues fit, or have no room. Else shorter than the translation, so that it is new."""
        rooms = [
            self._room(turn, [len(x.translation) for x in self.turns[turn.cue]]) for turn in speech.turns
        ]
        if not any(
            room > 0 and self.problem(turn.cue) and (len(turn.translation) > room or self._is_too_wide(turn))
            for turn, room in zip(speech.turns, rooms, strict=True)
        ):
            return None
        return Budget(0, max(1, min(sum(rooms) + len(rooms) - 1, len(translation) - 1)), True)

    def problem(self, place: int) -> str | None:
        cue = self.document.cues[place]
        return self.limits.problem(
            [x for turn in self.turns[place] for x in _visible(turn)], cue.end - cue.start
        )

    def marked_up(self, turns: Sequence[Turn]) -> list[str]:
        texts = [put_marks(self.document.escaped("\n".join(turn.lines)), turn.marks) for turn in turns]
        return [
            x
            for turn, text in zip(turns, texts, strict=True)
            for x in (turn.head + text + turn.tail).split("\n")
        ]

    def _lines(self, turn: Turn) -> int:
        return max(1, self.limits.max_lines // len(self.turns[turn.cue]))

    def _room(self, turn: Turn, sizes: Sequence[int]) -> int:
        """Characters for a turn's text. Speakers share a cue's time in proportion to `sizes`."""
        cue, turns = self.document.cues[turn.cue], self.turns[turn.cue]
        readable = (
            self.limits.readable(cue.end - cue.start) + 1 - sum(len(x.lead + x.trail) + 1 for x in turns)
        )
        own = next(size for size, other in zip(sizes, turns, strict=True) if other is turn)
        wide = self._lines(turn) * (self.limits.line_chars + 1) - 1 - len(turn.lead + turn.trail)
        return min(wide, readable * own // max(1, sum(sizes)))

    def _is_too_wide(self, turn: Turn) -> bool:
        return max(map(len, _visible(turn))) > self.limits.line_chars


def _visible(turn: Turn) -> list[str]:
    return (turn.lead + "\n".join(turn.lines) + turn.trail).split("\n")
