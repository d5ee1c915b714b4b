"""Turns that make up one stretch of speech, which is translated whole and then dealt out again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_control.request import Request
from fairseq_control.subtitles.breaks import split
from fairseq_control.subtitles.formats import Cue
from fairseq_control.subtitles.turns import Turn

LONGEST_PAUSE = 2000  # milliseconds inside a sentence
MOST_CUES = 5  # of a sentence, so that a file without punctuation is not taken for one
ENDED = re.compile(r"[.!?。！？…\])][\"'”“’»«」\s]*\Z")
TRAILING_DOTS, LEADING_DOTS = re.compile(r"\s*(\.\.\.|…)\Z"), re.compile(r"\A(\.\.\.|…)\s*")


@dataclass
class Speech:
    turns: list[Turn]
    request: Request

    def takes(self, turn: Turn, request: Request, cues: Sequence[Cue]) -> bool:
        """Whether the turn goes on with the sentence."""
        last = self.turns[-1]
        if (
            turn.cue != last.cue + 1
            or turn.is_new_speaker
            or turn.speaker not in (None, self.turns[0].speaker)
        ):
            return False
        if request != self.request or len(self.turns) == MOST_CUES or not (last.text and turn.text):
            return False
        if (
            not cues[turn.cue].start - cues[last.cue].start >= 0
            or cues[turn.cue].start - cues[last.cue].end > LONGEST_PAUSE
        ):
            return False
        if TRAILING_DOTS.search(last.text):
            return bool(LEADING_DOTS.match(turn.text)) or turn.text[0].islower()
        return not (
            ENDED.search(last.text) or last.trail.strip() or last.text.isupper() != turn.text.isupper()
        )

    def join(self, turn: Turn) -> None:
        """Dots that only link the cues are no part of the sentence, and stay where they are."""
        last = self.turns[-1]
        if dots := TRAILING_DOTS.search(last.text):
            last.text, last.tail = last.text[: dots.start()], dots[1] + last.tail
        if dots := LEADING_DOTS.match(turn.text):
            turn.text, turn.head = turn.text[dots.end() :], turn.head + dots[1]
        self.turns.append(turn)

    def deal(self, translation: str, capacities: Sequence[int]) -> None:
        """With fewer words than cues, the last of them stay on the screen."""
        pieces = split(translation, capacities) if len(capacities) > 1 else [translation]
        for index, turn in enumerate(self.turns):
            turn.translation = pieces[min(index, len(pieces) - 1)]
