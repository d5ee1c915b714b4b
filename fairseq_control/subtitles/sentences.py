"""Turns that make up one stretch of speech, which is translated whole and then dealt out again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fairseq_control.formats.subtitles import Cue
from fairseq_control.subtitles.breaks import split
from fairseq_control.subtitles.turns import Turn
from fairseq_control.translate.protection import has_words

LONGEST_PAUSE = 2000  # milliseconds inside a sentence
MOST_CUES = 5  # of a sentence, so that a file without punctuation is not taken for one
ENDED = re.compile(r"[.!?。！？…\])][\"'”“’»«」\s]*\Z")
TRAILING_DOTS, LEADING_DOTS = re.compile(r"\s*(\.\.\.|…)\Z"), re.compile(r"\A(\.\.\.|…)\s*")


@dataclass
class Speech:
    turns: list[Turn]

    def takes(self, turn: Turn, cues: Sequence[Cue]) -> bool:
        """Whether the turn goes on with the sentence."""
        last = self.turns[-1]
        before, cue = cues[last.cue], cues[turn.cue]
        return (
            turn.cue == last.cue + 1
            and before.start <= cue.start <= before.end + LONGEST_PAUSE
            and not turn.is_new_speaker
            and turn.speaker in (None, self.turns[0].speaker)
            and len(self.turns) < MOST_CUES
            and _runs_on(last, turn.text)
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


def _runs_on(last: Turn, text: str) -> bool:
    if not (has_words(last.text) and has_words(text)) or last.trail.strip() or text[0] in "[(":
        return False
    if TRAILING_DOTS.search(last.text):
        return bool(LEADING_DOTS.match(text)) or text[0].islower()
    if re.search(r"\b(Mrs?|Ms|Dr)\.\Z", last.text):
        return True
    if ENDED.search(last.text) or last.text.isupper() != text.isupper():
        return False
    if text[0].isupper() and not text.isupper() and not re.match(r"I\b", text):
        # A name may go on with a sentence, but titles and lines of a song have no full stop either.
        return "♪" not in last.head and (last.text.split()[-1].islower() or last.text.endswith(","))
    return True
