"""Making a subtitle file out of sentences, for the benchmarks."""

from collections.abc import Iterable
from datetime import datetime, timedelta

SOURCE_CPS = 14  # the reading speed, in characters a second, that sets each cue's duration


def film_of(lines: Iterable[str]) -> str:
    """In SRT."""
    cues, start = [], datetime.min
    for number, line in enumerate(lines, start=1):
        end = start + timedelta(seconds=len(line) / SOURCE_CPS)
        times = " --> ".join(x.time().isoformat("milliseconds").replace(".", ",") for x in (start, end))
        cues.append(f"{number}\n{times}\n{line}\n\n")
        start = end + timedelta(seconds=0.1)
    return "".join(cues)
