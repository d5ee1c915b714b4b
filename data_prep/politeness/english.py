"""What an English source says about who is meant."""

import re
from functools import cached_property

from data_prep.politeness.wordlists import read_wordlists

WORDS = read_wordlists("data_prep.politeness", "english.txt")

_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bms)(?<!\bdr)[.!?…:\"“]+")
_CLAUSE = re.compile(r"([^.!?…,;:\"“”()–—]+)(\??)")


class Source:
    """A source line. Most targets need no help, so nothing is parsed until a rule asks."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self._text.lower())

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def is_english(self) -> bool:
        """Rules consult only English sources: the lack of "you" means nothing in French."""
        english, foreign = (len(self._vocabulary & WORDS[kind]) for kind in ("english", "foreign"))
        return english > foreign or self.forbids

    def has(self, kind: str) -> bool:
        """Whether a word of this section of english.txt occurs."""
        return not self._vocabulary.isdisjoint(WORDS[kind])

    @cached_property
    def _commands(self) -> list[bool]:
        clauses = _CLAUSE.findall(self._text.lower())
        return [not question and _may_command(_WORD.findall(clause)) for clause, question in clauses]

    @cached_property
    def commands(self) -> bool:
        """Whether some clause may be an imperative."""
        return self.has("please") or any(self._commands)

    @property
    def ends_in_command(self) -> bool:
        """Whether an imperative may follow another clause: "If it rains, stay at home"."""
        return len(self._commands) > 1 and self._commands[-1]

    @property
    def forbids(self) -> bool:
        return self.words[:2] == ["don", "t"]

    @property
    def addresses(self) -> bool:
        return self.has("you") or self.commands

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The first pronoun of each sentence or quotation that German could render with Sie or Ihr."""
        pronouns = WORDS["you"] | WORDS["they"] | WORDS["she"]
        return frozenset(
            next((word for word in _WORD.findall(sentence) if word in pronouns), "")
            for sentence in _SENTENCE_END.split(self._text.lower())
        )


def _may_command(words: list[str]) -> bool:
    """Whether a clause may be an imperative. These have no ending, so other openings are ruled out."""
    words = words[2:] if words[:2] == ["at", "least"] else words
    first, second, *_ = *(word for word in words if word not in WORDS["filler"]), "", ""
    if first in ("don", "do", "have", "be", "let"):
        return first in ("be", "let") or second not in WORDS["subject"] - {"it"}
    inflected = first.endswith(("s", "ed", "ing", "ly")) and first not in WORDS["verb"]
    is_subject = second in WORDS["auxiliary"]
    return bool(first) and not (inflected or is_subject or first in _NO_VERB)


_NO_VERB = WORDS["subject"] | WORDS["auxiliary"] | WORDS["function"]
