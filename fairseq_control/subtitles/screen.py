"""Laying translations out in their cues."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from data_prep.languages import Language, SubtitleLimits
from fairseq_control.subtitles.breaks import split, wrap
from fairseq_control.subtitles.limits import excess, readable
from fairseq_control.subtitles.markup import Pair, Tag, moved, pairs_in, tags_of, with_tags
from fairseq_control.subtitles.rolling import link_repeats, rolling_cues
from fairseq_control.subtitles.turns import Turn, TurnReader
from fairseq_control.subtitles.utterances import Utterance
from fairseq_control.translate.protection.spans import visible_size

MAX_CUE_CHARACTERS = 2000


class Piece(NamedTuple):
    """A turn's part of a translation."""

    text: str
    lines: list[str]
    tags: list[Tag]  # those of the pairs that lie on this part


class Screen:
    """The turns of each cue, and the latest translation of each. A turn without one shows its source."""

    def __init__(self, reader: TurnReader, limits: SubtitleLimits, target: Language) -> None:
        self.reader, self.document, self.limits, self.target = reader, reader.document, limits, target
        cues = self.document.cues
        self.too_long = {i for i, cue in enumerate(cues) if sum(map(len, cue.lines)) > MAX_CUE_CHARACTERS}
        self.rolling = rolling_cues(cues, reader)
        self.turns = [
            [] if index in self.too_long else list(reader.turns(index, index in self.rolling))
            for index in range(len(cues))
        ]
        link_repeats(cues, self.turns, self.rolling)
        self._pieces: dict[Turn, Piece] = {}

    def show(self, utterance: Utterance, translation: str, pairs: Sequence[Pair]) -> None:
        """Distribute a translation over the utterance's turns. With too few words, the last is repeated."""
        turns = utterance.turns
        rooms = [self._room(turn, by_source=True) for turn in turns]
        shares = [len(turn.text) for turn in turns]  # so that the words appear about when they are said
        texts = split(translation, rooms, self.target, shares) if len(turns) > 1 else [translation]
        edges = [0, *accumulate(map(visible_size, texts))]
        for position, turn in enumerate(turns):
            index = min(position, len(texts) - 1)
            lead, trail = map(len, self._edges(turn))
            lines = wrap(
                texts[index], self.limits.line_chars, self._max_lines(turn), self.target, lead, trail
            )
            self._pieces[turn] = Piece(texts[index], lines, tags_of(pairs, edges[index], edges[index + 1]))

    def room(self, utterance: Utterance) -> int | None:
        """How many characters a new translation may have, or None if the cues fit or have no room at all."""
        rooms = {turn: self._room(turn, by_source=False) for turn in utterance.turns}
        if any(
            room > 0 and self.problem(turn.cue) and (len(self._text(turn)) > room or self._is_too_wide(turn))
            for turn, room in rooms.items()
        ):
            return sum(rooms.values()) + (len(rooms) - 1) * bool(self.target.spaced is not False)
        return None

    def problem(self, index: int) -> str | None:
        """Which limits the cue at this index exceeds, if any."""
        cue, turns = self.document.cues[index], self.turns[index]
        new = "\n".join(line for turn in turns if not turn.original for line in self._shown(turn))
        return excess(self.limits, self.shown(index), len(new), cue.end - cue.start)

    def shown(self, index: int) -> list[str]:
        """The lines of a cue as the viewer sees them."""
        lines = (line for turn in self.turns[index] for line in self._shown(turn))
        return list(lines) if self.turns[index] else self.source(index)

    def source(self, index: int) -> list[str]:
        """The lines of a cue as the viewer of the source saw them."""
        return self._without_markup(self.document.cues[index].lines)

    def written(self, index: int) -> list[str]:
        """The lines of a cue as they are written to the file."""
        if not any(map(self._piece, self.turns[index])):
            return self.document.cues[index].lines
        return [line for turn in self.turns[index] for line in self._written(turn) if line.strip()]

    def _piece(self, turn: Turn) -> Piece | None:
        return self._pieces.get(turn.original or turn)

    def _text(self, turn: Turn) -> str:
        return piece.text if (piece := self._piece(turn)) else turn.text

    def _written(self, turn: Turn) -> list[str]:
        if not (piece := self._piece(turn)):
            return turn.source
        tags = [] if turn.original else piece.tags
        if turn.tags and (turn.original or not pairs_in(turn.text, turn.tags)):
            tags = moved(turn.tags, turn.text, piece.text)
        escaped = partial(self.document.escaped, source="".join(turn.source))
        return (turn.head + with_tags("\n".join(piece.lines), tags, escaped) + turn.tail).split("\n")

    def _shown(self, turn: Turn) -> list[str]:
        if not (piece := self._piece(turn)):
            return self._without_markup(turn.source)
        lead, trail = self._edges(turn)
        return (lead + "\n".join(piece.lines) + trail).split("\n")

    def _without_markup(self, lines: Sequence[str]) -> list[str]:
        return [text for line in lines if (text := self.reader.shown(line).strip())]

    def _edges(self, turn: Turn) -> tuple[str, str]:
        """What the viewer sees before a turn's text, and after it."""
        return self.reader.shown(turn.head).lstrip(), self.reader.shown(turn.tail).rstrip()

    def _max_lines(self, turn: Turn) -> int:
        return 1 if turn.cue in self.rolling else max(1, self.limits.max_lines // len(self.turns[turn.cue]))

    def _room(self, turn: Turn, by_source: bool) -> int:
        """How many characters a turn may have.

        A cue's new turns share its time in proportion to the lengths of their sources or their translations.
        """
        cue, turns = self.document.cues[turn.cue], [x for x in self.turns[turn.cue] if not x.original]
        sizes = {x: len(x.text if by_source else self._text(x)) for x in turns}
        edges = {x: len("".join(self._edges(x))) for x in turns}
        shared = readable(self.limits, cue.end - cue.start) - sum(edges.values()) - (len(turns) - 1)
        wide = self._max_lines(turn) * (self.limits.line_chars + 1) - 1 - edges[turn]
        return min(wide, shared * sizes[turn] // max(1, sum(sizes.values())))

    def _is_too_wide(self, turn: Turn) -> bool:
        return max(map(len, self._shown(turn))) > self.limits.line_chars
