"""Rolling captions, in which each cue begins with the last lines of the cue before it."""

from collections.abc import Sequence
from itertools import pairwise

from fairseq_control.formats.cues import Cue
from fairseq_control.subtitles.punctuation import ends_a_sentence
from fairseq_control.subtitles.turns import Turn, TurnReader

MAX_GAP = 100  # milliseconds between two cues that the viewer sees as one rolling text


def rolling_cues(cues: Sequence[Cue], reader: TurnReader) -> set[int]:
    """The indices of the cues that share lines with a neighbour."""
    shown = [[text for line in cue.lines if (text := " ".join(reader.shown(line).split()))] for cue in cues]
    found = set()
    for index, (before, cue) in enumerate(pairwise(cues)):
        earlier, later = shown[index], shown[index + 1]
        if not (_follows(before, cue) and _shared(earlier, later)):
            continue
        # A whole sentence that is said twice in a row does not roll.
        if earlier != later or not ends_a_sentence(later[-1], reader.lang) or _is_a_flash(cue):
            found |= {index, index + 1}
    return found


def link_repeats(cues: Sequence[Cue], turns: Sequence[Sequence[Turn]], rolling: set[int]) -> None:
    """Point each turn that a rolling cue shows again to the turn that showed it first."""
    for index in sorted(rolling):
        if index + 1 in rolling and _follows(cues[index], cues[index + 1]):
            earlier, later = turns[index], turns[index + 1]
            count = _shared([x.text for x in earlier], [x.text for x in later])
            for before, turn in zip(earlier[len(earlier) - count :], later, strict=False):
                turn.original = before.original or before
                turn.original.repeats.append(turn)


def _follows(before: Cue, cue: Cue) -> bool:
    return abs(cue.start - before.end) <= MAX_GAP and cue.speaker == before.speaker


def _is_a_flash(cue: Cue) -> bool:
    """Whether a cue is too brief to be read, as those that only move a line up are."""
    return cue.end - cue.start <= MAX_GAP


def _shared(earlier: list[str], later: list[str]) -> int:
    """How many of the last earlier lines are the first later ones."""
    most = min(len(earlier), len(later), 10)
    return next((count for count in range(most, 0, -1) if earlier[-count:] == later[:count]), 0)
