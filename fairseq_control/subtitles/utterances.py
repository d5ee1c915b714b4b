"""Joining the turns of a sentence that spans several cues, so that it is translated whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from data_prep.languages import Language
from fairseq_control.formats.cues import Cue
from fairseq_control.subtitles.breaks import split
from fairseq_control.subtitles.turns import Turn
from fairseq_control.translate.protection.masking import has_words

MAX_PAUSE = 2000  # milliseconds inside a sentence
MAX_CUES = 5  # of a sentence, so that a file without punctuation is not taken for one
ENDED = re.compile(r"[.!?。！？…\])][\"'”“’»«」\s]*\Z")
TRAILING_DOTS, LEADING_DOTS = re.compile(r"\s*(\.\.\.|…)\Z"), re.compile(r"\A(\.\.\.|…)\s*")


@dataclass
class Utterance:
    """One speaker's consecutive turns that are translated as one segment."""

    turns: list[Turn]

    def is_continued_by(self, turn: Turn, cues: Sequence[Cue]) -> bool:
        last = self.turns[-1]
        before, cue = cues[last.cue], cues[turn.cue]
        return (
            turn.cue == last.cue + 1
            and before.start <= cue.start <= before.end + MAX_PAUSE
            and not turn.is_new_speaker
            and turn.speaker in (None, self.turns[0].speaker)
            and len(self.turns) < MAX_CUES
            and _continues(last, turn.text)
        )

    def join(self, turn: Turn) -> None:
        """Add a turn. Dots that only link the two cues are not translated, and stay in their cues."""
        last = self.turns[-1]
        if dots := TRAILING_DOTS.search(last.text):
            last.text, last.tail = last.text[: dots.start()], dots[1] + last.tail
        if dots := LEADING_DOTS.match(turn.text):
            turn.text, turn.head = turn.text[dots.end() :], turn.head + dots[1]
        self.turns.append(turn)

    def distribute(self, translation: str, capacities: Sequence[int], lang: Language) -> None:
        """Split the translation among the turns. With fewer words than turns, the last word is repeated."""
        pieces = split(translation, capacities, lang) if len(capacities) > 1 else [translation]
        for index, turn in enumerate(self.turns):
            turn.translation = pieces[min(index, len(pieces) - 1)]


def utterances_of(turns: Sequence[Turn], cues: Sequence[Cue]) -> list[Utterance]:
    found: list[Utterance] = []
    for turn in turns:
        if found and found[-1].is_continued_by(turn, cues):
            found[-1].join(turn)
        else:
            found.append(Utterance([turn]))
    return found


def _continues(last: Turn, text: str) -> bool:
    """Whether `text` continues the sentence of the turn before it, going by punctuation and letter case."""
    if not (has_words(last.text) and has_words(text)) or last.trail.strip() or text[0] in "[(":
        return False
    if TRAILING_DOTS.search(last.text):
        return bool(LEADING_DOTS.match(text)) or text[0].islower()
    if re.search(r"\b(Mrs?|Ms|Dr)\.\Z", last.text):
        return True
    if ENDED.search(last.text) or last.text.isupper() != text.isupper():
        return False
    if text[0].isupper() and not text.isupper() and not re.match(r"I\b", text):
        # The capital may be a name inside the sentence, unless the turn before is a title or a song's line.
        return "♪" not in last.head and (last.text.split()[-1].islower() or last.text.endswith(","))
    return True
