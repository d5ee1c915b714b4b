"""Which request holds for a turn: the file's, changed by its speaker's, changed by its cue's."""

import re
from collections.abc import Mapping, Sequence

from data_prep.errors import InputError
from fairseq_control.request import Request, RequestParser
from fairseq_control.subtitles.formats import Cue
from fairseq_control.subtitles.turns import Turn


class Requests:
    def __init__(
        self,
        parser: RequestParser,
        default: str,
        by_cue: Mapping[int | str, str],
        by_speaker: Mapping[str, str],
        cues: Sequence[Cue],
        turns: Sequence[Turn],
    ) -> None:
        self.parser, self.default = parser, parser.parse(default)
        self.by_speaker = {name.strip().casefold(): text for name, text in by_speaker.items()}
        speakers = {turn.speaker.casefold(): turn.speaker for turn in turns if turn.speaker}
        if missing := self.by_speaker.keys() - speakers.keys():
            known = ", ".join(speakers.values()) or "none; a speaker is written <v Name> or NAME:"
            raise InputError(f"no cue has the speaker {min(missing)!r}; the file has: {known}")
        self.by_cue = {place: text for names, text in by_cue.items() for place in _places(str(names), cues)}
        for text in (*by_cue.values(), *by_speaker.values()):
            parser.parse(text, self.default)

    def of(self, turn: Turn, speaker: str | None) -> Request:
        request = self.parser.parse(self.by_speaker.get((speaker or "").casefold(), ""), self.default)
        return self.parser.parse(self.by_cue.get(turn.cue, ""), request)


def _places(names: str, cues: Sequence[Cue]) -> list[int]:
    places = [place for place, cue in enumerate(cues) if cue.name == names.strip()]
    if not places and (span := re.fullmatch(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*", names)):
        numbers = range(int(span[1]), int(span[2]) + 1)
        places = [
            place for place, cue in enumerate(cues) if cue.name.isdecimal() and int(cue.name) in numbers
        ]
    if not places:
        raise InputError(f"the file has no cue {names}")
    return places
