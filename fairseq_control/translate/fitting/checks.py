"""Whether a rephrasing can stand for the free translation, judged by its words.

A model's likely alternatives are often wrong, so its scores cannot decide this alone.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from os.path import commonprefix
from typing import TYPE_CHECKING, NamedTuple

from data_prep import politeness
from data_prep.common.subwords import UNKNOWN_SIGN
from data_prep.languages import Language
from fairseq_control.translate.facts import facts_of, words_in_order
from fairseq_control.translate.fitting.edits import Edit, edited, is_plain_statement, shorter_wordings

if TYPE_CHECKING:
    from data_prep.politeness.learned.annotator import LearnedAnnotator

MAX_OTHER_WORDS = 2  # content words of a rewording that the free translation lacks
WORDS_PER_OTHER_WORD = 2  # how many content words one of them may replace, or be replaced by
LEAST_SHARE = 0.55  # of its characters that a sentence keeps when a dial leaves words out
ENDING = 2  # letters


class Change(Enum):
    """How a rephrasing differs from the free translation."""

    OMISSION = "lacks what was left out of the source, and has no new word"
    GRAMMAR = "has other function words or another order"
    WORDING = "has other content words"


class Omitted(NamedTuple):
    """What a shortened source lacks of the full one."""

    words: int = 0
    pronouns: int = 0
    qualifiers: int = 0

    @classmethod
    def between(cls, full: str, shortened: str, language: Language) -> "Omitted":
        lost = list((Counter(words_in_order(full)) - Counter(words_in_order(shortened))).elements())
        return cls(len(lost), len(_among(lost, language.pronouns)), len(_among(lost, language.qualifiers)))


def can_check(language: Language) -> bool:
    """Whether the language's record has what it takes to check a rephrasing."""
    needed = language.negation, language.number_words, language.qualifiers, language.pronouns
    return bool(language.spaced) and None not in needed


@dataclass(frozen=True)
class Checker:
    """Compares rephrasings with the free translation of one sentence."""

    source: str
    free: str
    language: Language  # of the translation
    rules: politeness.Rules = politeness.DEFAULT  # of the model's politeness annotator

    def change(self, text: str, omitted: Omitted) -> Change | None:
        """The kind of change that `text` makes, or None if it may say something else."""
        words, free_words = words_in_order(text), words_in_order(self.free)
        if not (can_check(self.language) and self._keeps_form(text) and self._keeps_facts(text, omitted)):
            return None
        lost, new = Counter(free_words) - Counter(words), Counter(words) - Counter(free_words)
        lost_content, new_content = (
            [x for x in own.elements() if x not in self.language.function_words] for own in (lost, new)
        )
        if not new_content:
            if len(lost_content) > omitted.words or words == free_words:  # the second only loses a comma
                return None
            return Change.OMISSION if not new and 0 < lost.total() <= omitted.words else Change.GRAMMAR
        is_copied_or_repeated = not set(new_content).isdisjoint([*words_in_order(self.source), *free_words])
        if is_copied_or_repeated or len(new_content) > MAX_OTHER_WORDS:
            return None
        # A word that only changes its ending stands in for no other.
        gone, come = (
            _without_forms_of(lost_content, new_content),
            _without_forms_of(new_content, lost_content),
        )
        if not self._can_reword(text, changes_ending=come != new_content):
            return None
        is_covered = len(gone) - omitted.words <= WORDS_PER_OTHER_WORD * len(come)
        return Change.WORDING if is_covered and len(come) <= WORDS_PER_OTHER_WORD * len(gone) else None

    def omitted(self, text: str) -> int:
        """How many content words `text` leaves out, or 0 if it changes more, or loses a fact."""
        brief, free = (edited(x, shorter_wordings(x, self.language)) for x in (text, self.free))
        words, free_words = words_in_order(brief), words_in_order(free)
        if not _lacks_at_most(len(free_words), words, free_words) or len(text) < LEAST_SHARE * len(self.free):
            return 0
        if not (self._keeps_form(text) and replace(self, free=free)._keeps_facts(brief, Omitted())):
            return 0
        lost = list(_left_out(free, words))
        essential = self.language.essential_words
        if essential and any(re.compile(rf"(?:{essential})\b").match(free, x.start()) for x in lost):
            return 0
        content = [Edit(*x.span(), "", 0) for x in lost if x[0].lower() not in self.language.function_words]
        return len(content) if all(is_plain_statement(free, x, self.language) for x in content) else 0

    @cached_property
    def _annotator(self) -> "LearnedAnnotator | None":
        return politeness.learned_annotator(self.language.code, self.rules)

    def _can_reword(self, text: str, changes_ending: bool) -> bool:
        """Whether another form of the verb, and so another register, would be noticed.

        A learned annotator knows only registers, and another ending may also be another person.
        """
        if self.language.register_signs is not None:
            return True
        return bool(
            self._annotator and not changes_ending and self._annotator.can_vouch(self.source, text, self.free)
        )

    def _keeps_form(self, text: str) -> bool:
        """Whether a question stays a question, the register stays, and no character is unknown."""
        return (
            _ending(text) == _ending(self.free)
            and text.count(UNKNOWN_SIGN) <= self.free.count(UNKNOWN_SIGN)
            and self._registers(text) <= self._registers(self.free)
        )

    def _registers(self, text: str) -> set[str]:
        """The registers that the language's signs or a learned annotator find in a translation."""
        found = {name for name, sign in (self.language.register_signs or {}).items() if re.search(sign, text)}
        return found | {self._annotator.label(text, self.source)} - {"unknown"} if self._annotator else found

    def _keeps_facts(self, text: str, omitted: Omitted) -> bool:
        """Whether negations, numbers, names, qualifiers and who does what are the same."""
        language = self.language
        words, free_words = words_in_order(text), words_in_order(self.free)
        pronouns, free_pronouns = (_among(x, language.pronouns) for x in (words, free_words))
        qualifiers, free_qualifiers = (sorted(_among(x, language.qualifiers)) for x in (words, free_words))
        return (
            language.negations(text) == language.negations(self.free)
            and facts_of(language.code, text)["numbers"] == facts_of(language.code, self.free)["numbers"]
            and self._names(text) == self._names(self.free)
            and _lacks_at_most(omitted.pronouns, pronouns, free_pronouns)
            and _lacks_at_most(omitted.qualifiers, qualifiers, free_qualifiers)
        )

    def _names(self, text: str) -> list[str]:
        """The capitalised words of the source that the text has, in the text's order."""
        names = {x.removesuffix("s") for x in re.findall(r"\w{3,}", self.source) if not x.islower()}
        return _among((x.removesuffix("s") for x in re.findall(r"\w+", text)), names)  # "Toms Hund" names Tom


def _among(words: Iterable[str], wanted: Iterable[str] | None) -> list[str]:
    return [word for word in words if word in (wanted or ())]


def _without_forms_of(words: list[str], others: list[str]) -> list[str]:
    """The words that differ from each of the others in more than an ending."""
    return [x for x in words if all(len(commonprefix([x, y])) < max(len(x), len(y)) - ENDING for y in others)]


def _left_out(text: str, kept: list[str]) -> Iterator[re.Match[str]]:
    """The words of the text that are not among `kept`, which are in lower case and in the text's order."""
    place = 0
    for word in re.finditer(r"\w+", text):
        if kept[place : place + 1] == [word[0].lower()]:
            place += 1
        else:
            yield word


def _lacks_at_most(count: int, words: list[str], full: list[str]) -> bool:
    """Whether `words` is `full`, in the same order, with at most `count` of them left out."""
    rest = iter(full)
    return len(full) - len(words) <= count and all(word in rest for word in words)


def _ending(text: str) -> str:
    """The kind of final punctuation: "?" for a question, "." for a statement, or "" for neither."""
    marks = re.findall(r"\W*\Z", text[-20:])[0]
    return "?" if "?" in marks else "." if re.search("[.!…]", marks) else ""
