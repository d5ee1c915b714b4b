"""Which request holds for a sentence: the file's, changed by its speaker's, changed by its cues'."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

from data_prep.common.errors import InputError
from fairseq_control.controls.request import Request, RequestParser
from fairseq_control.formats.cues import Cue
from fairseq_control.subtitles.turns import Turn

NamedRequests = Mapping[Any, str] | Sequence[tuple[Any, str]]  # by cue or speaker; a later one wins


class SubtitleRequests:
    """The requests for one file. Creating it checks them all, and that their cues and speakers exist."""

    def __init__(
        self,
        parser: RequestParser,
        default: str,
        by_cue: NamedRequests,
        by_speaker: NamedRequests,
        cues: Sequence[Cue],
        turns: Sequence[Turn],
    ) -> None:
        self.parser, self.default = parser, parser.parse(default)
        self.by_speaker = [(name.strip().casefold(), text) for name, text in _pairs(by_speaker)]
        speakers = {turn.speaker.casefold(): turn.speaker for turn in turns if turn.speaker}
        if missing := [name for name, _ in self.by_speaker if name not in speakers]:
            known = ", ".join(speakers.values()) or "none; a speaker is written <v Name> or NAME:"
            raise InputError(f"no cue has the speaker {missing[0]!r}; the file has: {known}")
        named: dict[str, list[int]] = defaultdict(list)
        for index, cue in enumerate(cues):
            named[cue.name].append(index)
        self.by_cue: dict[int, list[tuple[int, str]]] = defaultdict(list)  # each with its rank among them all
        for rank, (names, text) in enumerate(_pairs(by_cue)):
            for index in named.get(str(names).strip()) or _cues_in_range(str(names), cues):
                self.by_cue[index].append((rank, text))
        for _, text in (*_pairs(by_cue), *self.by_speaker):
            parser.parse(text, self.default)

    def of(self, turns: Sequence[Turn]) -> Request:
        """The request for turns that are translated as one segment."""
        speaker = (turns[0].speaker or "").casefold()
        own = {ranked for turn in turns for x in (turn, *turn.repeats) for ranked in self.by_cue[x.cue]}
        texts = [text for name, text in self.by_speaker if name == speaker]
        texts += [text for _, text in sorted(own)]
        return reduce(lambda request, text: self.parser.parse(text, request), texts, self.default)


def _pairs(named: NamedRequests) -> Iterable[tuple[Any, str]]:
    return named.items() if isinstance(named, Mapping) else named


def _cues_in_range(names: str, cues: Sequence[Cue]) -> list[int]:
    """The indices of the cues that a range such as 120-135 names."""
    indices = []
    if span := re.fullmatch(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*", names):
        numbers = range(int(span[1]), int(span[2]) + 1)
        indices = [
            index for index, cue in enumerate(cues) if cue.name.isdecimal() and int(cue.name) in numbers
        ]
    if not indices:
        raise InputError(f"the file has no cue {names}")
    return indices
