"""Joining the turns of a sentence that spans several cues, so that it is translated whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from data_prep.languages import Language
from fairseq_control.formats.cues import Cue
from fairseq_control.subtitles.markup import Pair, pairs_in, with_stand_ins
from fairseq_control.subtitles.punctuation import ends_a_sentence
from fairseq_control.subtitles.turns import Turn
from fairseq_control.translate.protection.spans import visible_size

MAX_PAUSE = 2000  # milliseconds inside a sentence
MAX_OVERLAP = 200  # milliseconds; cues that share more are on the screen together, and not just loosely timed
MAX_CUES = 5  # of a sentence, so that a file without punctuation is not taken for one
MAX_SIGNS = 4  # turns that may come between two cues of a sentence
WORD = re.compile(r"\w+")
TRAILING_DOTS, LEADING_DOTS = re.compile(r"\s*(\.\.\.|…)\Z"), re.compile(r"\A(\.\.\.|…)\s*")


@dataclass(eq=False)
class Utterance:
    """One speaker's consecutive turns that are translated as one segment."""

    turns: list[Turn]
    space: str  # what joins them

    def join(self, turn: Turn) -> None:
        """Add a turn. Dots that only link the two cues are not translated, and stay in their cues."""
        for last in (self.turns[-1], *self.turns[-1].repeats):
            if (dots := TRAILING_DOTS.search(last.text)) and not last.tags:
                last.text, last.tail = last.text[: dots.start()], dots[1] + last.tail
        for new in (turn, *turn.repeats):
            if (dots := LEADING_DOTS.match(new.text)) and not new.tags:
                new.text, new.head = new.text[dots.end() :], new.head + dots[1]
        self.turns.append(turn)

    def pairs(self) -> list[Pair]:
        """The pairs of tags that the translator is to put on the matching words."""
        found, before = [], 0
        for turn in self.turns:
            found += [
                x._replace(start=x.start + before, end=x.end + before) for x in pairs_in(turn.text, turn.tags)
            ]
            before += visible_size(turn.text)
        return found

    def source(self) -> str:
        """The text for the translator."""
        return with_stand_ins(self.space.join(turn.text for turn in self.turns), self.pairs())


class Joiner:
    """Finds the utterances of one file."""

    def __init__(self, cues: Sequence[Cue], lang: Language, rolling: set[int]) -> None:
        self.cues, self.lang, self.rolling = cues, lang, rolling
        self.crowded: set[int] = set()  # the indices of the cues that share the screen with another
        order = sorted(range(len(cues)), key=lambda index: cues[index].start)
        longest = order[0] if order else 0  # of the cues so far, the one that ends last
        for index in order[1:]:
            if _overlap(cues[longest], cues[index]):
                self.crowded |= {longest, index}
            longest = max(longest, index, key=lambda index: cues[index].end)

    def utterances(self, turns: Sequence[Turn]) -> list[Utterance]:
        """The utterances of the turns that have words and are shown for the first time."""
        new = sorted((x for x in turns if not x.original), key=lambda turn: self.cues[turn.cue].start)
        found: list[Utterance] = []
        owners: dict[Turn, Utterance] = {}
        ordinary = {word for turn in new for word in WORD.findall(turn.text) if word.islower()}
        ordinary |= self.lang.clause_openers | self.lang.no_break_after
        for position, turn in enumerate(new):
            if not any(map(str.isalpha, turn.text)):
                continue
            for earlier in range(max(0, position - MAX_SIGNS - 1), position):
                last, owner = new[earlier], owners.get(new[earlier])
                if (
                    owner
                    and owner.turns[-1] is last
                    and all(self._is_a_sign(x, last, turn) for x in new[earlier + 1 : position])
                    and self._may_continue(owner, turn)
                    and _goes_on(last, turn.text, self.lang, ordinary)
                ):
                    owner.join(turn)
                    owners[turn] = owner
                    break
            else:
                owners[turn] = Utterance([turn], self.lang.sentence_separator)
                found.append(owners[turn])
        return found

    def _is_a_sign(self, between: Turn, last: Turn, turn: Turn) -> bool:
        """Whether a turn between two others is shown beside them, and so does not part them."""
        own, beside = self.cues[between.cue], [self.cues[last.cue], self.cues[turn.cue]]
        if between.cue in (last.cue, turn.cue) or not any(_overlap(own, cue) for cue in beside):
            return False
        # Live captions overlap too, but each is in the same place as the next, and goes on in lower case.
        return (
            own.place != beside[0].place
            or any(cue.start <= own.start and own.end <= cue.end for cue in beside)
            or (between.text[:1].isupper() and turn.text[0].islower())
        )

    def _may_continue(self, utterance: Utterance, turn: Turn) -> bool:
        """Whether the times, places and speakers allow a turn to continue an utterance."""
        last = utterance.turns[-1]
        before, cue = self.cues[last.cue], self.cues[turn.cue]
        if last.cue == turn.cue:
            is_next = turn.cue in self.rolling
        else:
            is_next = before.start < cue.start <= before.end + MAX_PAUSE and not _overlap(before, cue)
        if not self.crowded.isdisjoint((last.cue, turn.cue)):  # either may be a sign
            is_dialogue = not turn.text[0].isupper() and not last.text.istitle()
            is_next = is_next and is_dialogue and before.place == cue.place
        elif before.place != cue.place and turn.text[0].isupper():  # a sign, or what follows one
            is_next = False
        return (
            is_next
            and not (turn.is_new_speaker or turn.is_sung or last.is_sung)
            and turn.speaker in (None, utterance.turns[0].speaker)
            and len(utterance.turns) < MAX_CUES
            and all(x.start < x.end for x in (before, cue))  # or some of the words would never be shown
        )


def _overlap(first: Cue, second: Cue) -> bool:
    return min(first.end, second.end) - max(first.start, second.start) > MAX_OVERLAP


def _goes_on(last: Turn, text: str, lang: Language, ordinary: set[str]) -> bool:
    """Whether `text` continues the sentence of the turn before it, going by punctuation and letter case.

    `ordinary` holds words in lower case that are known not to be names.
    """
    if re.search("—|--", last.tail) or text[0] in "[(":
        return False
    if text.startswith(last.text):  # captions that grow word by word
        return False
    if TRAILING_DOTS.search(last.text):
        return bool(LEADING_DOTS.match(text)) or text[0].islower()
    if re.search(r"\b(Mrs?|Ms|Dr)\.\Z", last.text):
        return True
    if lang.sentence_ends == "":  # nothing shows whether the sentence has ended
        return False
    if ends_a_sentence(last.text, lang) or last.text.isupper() != text.isupper():
        return False
    if text[0].isalpha() and text[0].isupper() and not text.isupper() and not re.match(r"I\b", text):
        # The capital may be a name inside the sentence, unless the turn before is a title.
        is_name = WORD.findall(text)[0].lower() not in ordinary
        return last.text.endswith(",") or (is_name and last.text.split()[-1].islower())
    return True
