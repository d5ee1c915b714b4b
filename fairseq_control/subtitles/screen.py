"""Laying translations out in their cues."""

from collections.abc import Sequence

from data_prep.common.errors import InputError
from data_prep.languages import Language
from fairseq_control.formats.cues import Document
from fairseq_control.subtitles.breaks import wrap
from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.turns import Turn, turns_of
from fairseq_control.subtitles.utterances import Utterance
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.protection.marks import put_marks

MAX_CUE_CHARACTERS = 2000


class Screen:
    """The turns of each cue, with their latest translations broken into lines."""

    def __init__(self, document: Document, limits: Limits, space: str, target: Language, name: str) -> None:
        self.document, self.limits, self.target = document, limits, target
        for cue in document.cues:
            if sum(map(len, cue.lines)) > MAX_CUE_CHARACTERS:
                raise InputError(f"{name}, cue {cue.name}: more than {MAX_CUE_CHARACTERS:,} characters")
        self.turns = [
            list(turns_of(i, x.lines, space, document.unescaped)) for i, x in enumerate(document.cues)
        ]

    def show(self, utterance: Utterance, translation: str) -> None:
        """Distribute a translation over the utterance's cues, and break it into lines."""
        rooms = [self._room(turn, [len(x.text) for x in self.turns[turn.cue]]) for turn in utterance.turns]
        utterance.distribute(translation, rooms, self.target)
        width = self.limits.line_chars
        for turn in utterance.turns:
            lines = self._max_lines(turn)
            turn.lines = wrap(turn.translation, width, lines, self.target, len(turn.lead), len(turn.trail))

    def budget(self, utterance: Utterance, translation: str) -> Budget | None:
        """The budget for another attempt, or None if the utterance's cues fit or have no room at all.

        It is always below the translation's length, so that the attempt gives a new one.
        """
        rooms = [
            self._room(turn, [len(x.translation) for x in self.turns[turn.cue]]) for turn in utterance.turns
        ]
        if not any(
            room > 0 and self.problem(turn.cue) and (len(turn.translation) > room or self._is_too_wide(turn))
            for turn, room in zip(utterance.turns, rooms, strict=True)
        ):
            return None
        return Budget(0, max(1, min(sum(rooms) + len(rooms) - 1, len(translation) - 1)), True)

    def problem(self, index: int) -> str | None:
        """Which limits the cue at this index exceeds, if any."""
        cue = self.document.cues[index]
        return self.limits.problem(
            [x for turn in self.turns[index] for x in _visible(turn)], cue.end - cue.start
        )

    def marked_up(self, turns: Sequence[Turn]) -> list[str]:
        """The lines of a cue as they are written to the file."""
        texts = [put_marks(self.document.escaped("\n".join(turn.lines)), turn.marks) for turn in turns]
        return [
            x
            for turn, text in zip(turns, texts, strict=True)
            for x in (turn.head + text + turn.tail).split("\n")
        ]

    def _max_lines(self, turn: Turn) -> int:
        return max(1, self.limits.max_lines // len(self.turns[turn.cue]))

    def _room(self, turn: Turn, sizes: Sequence[int]) -> int:
        """How many characters a turn may have. A cue's turns share its time in proportion to `sizes`."""
        cue, turns = self.document.cues[turn.cue], self.turns[turn.cue]
        readable = (
            self.limits.readable(cue.end - cue.start) + 1 - sum(len(x.lead + x.trail) + 1 for x in turns)
        )
        own = next(size for size, other in zip(sizes, turns, strict=True) if other is turn)
        wide = self._max_lines(turn) * (self.limits.line_chars + 1) - 1 - len(turn.lead + turn.trail)
        return min(wide, readable * own // max(1, sum(sizes)))

    def _is_too_wide(self, turn: Turn) -> bool:
        return max(map(len, _visible(turn))) > self.limits.line_chars


def _visible(turn: Turn) -> list[str]:
    return (turn.lead + "\n".join(turn.lines) + turn.trail).split("\n")
