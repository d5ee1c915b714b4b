"""Making a subtitle file out of sentences, for the benchmarks."""

from collections.abc import Iterable
from datetime import timedelta

import srt

SOURCE_CPS = 14  # the reading speed, in characters a second, that sets each cue's duration


def film_of(lines: Iterable[str]) -> str:
    cues, start = [], timedelta()
    for line in lines:
        end = start + timedelta(seconds=len(line) / SOURCE_CPS)
        cues.append(srt.Subtitle(len(cues) + 1, start, end, line))
        start = end + timedelta(seconds=0.1)
    return srt.compose(cues)
