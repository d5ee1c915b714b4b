"""A learned annotator, and its file. It rates each word as a sign of each register, and the best decides."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.files import check_version, read_versioned, write_versioned
from data_prep.common.text import writing
from data_prep.languages import language
from data_prep.politeness.english import Source
from data_prep.politeness.learned.features import words_of

FORMAT, VERSION = "fairseq-control annotator", 1
REGISTERS = ("polite", "informal")
BIAS = "[]"  # the feature that every word has
LARGEST_WEIGHT = 100

# An ambiguous register's probability is capped, so that a likely sign of the other one prevails.
AMBIGUOUS_CAP = 0.75


class Thresholds(NamedTuple):
    """The probability that a line's best word needs, for a clear register and for an ambiguous one."""

    clear: float
    ambiguous: float


# With "you" in the source, one of the two is nearly certain, so a third-person verb is enough.
SOURCE_WITH_YOU = Thresholds(0.15, 0.05)
SOURCE_WITHOUT_YOU = Thresholds(0.8, math.inf)
SOURCE_NOT_ENGLISH = Thresholds(0.5, 0.5)  # stricter than with none, because these labels train models
NO_SOURCE = Thresholds(0.5, 0.15)
EVERY_SENTENCE = Thresholds(0.05, 0.05)  # where a register needs no addressee, as in Japanese


@dataclass(frozen=True, kw_only=True)
class LearnedAnnotator:
    """For each register, a logistic regression that tells whether a word shows it."""

    LEVELS: ClassVar = {"unknown": 0.5, "polite": 1.0, "informal": 1.5}

    lang: str | None = None
    credit: str = ""  # the source and licence of the text that it was learned from
    ambiguous: str | None = None  # the register whose forms also speak of a third person, as Spanish su does
    weights: dict[str, dict[str, float]]  # by register and feature

    def __post_init__(self) -> None:
        """Check the fields, which may come from a damaged file."""
        if self.ambiguous not in (None, *REGISTERS) or not isinstance(self.lang or "", str):
            raise ValueError("ambiguous must be a register, and lang a code")
        for register in REGISTERS:
            weights = self.weights[register]
            if BIAS not in weights or not all(abs(x) <= LARGEST_WEIGHT for x in weights.values()):
                raise ValueError(f"{register} needs a weight for {BIAS}, and none beyond ±{LARGEST_WEIGHT}")

    @classmethod
    def load(cls, path: Path) -> "LearnedAnnotator":
        if not path.is_file():
            raise InputError(
                f"there is no annotator file {path}; `fairseq-control learn-annotator` makes one"
            )
        with read_versioned(path, FORMAT, VERSION) as fields:
            return cls(**fields)

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "LearnedAnnotator":
        """The annotator that a data or model folder holds."""
        try:
            fields = dict(stored)
            check_version("the folder's politeness annotator", fields.pop("version"), VERSION)
            return cls(**fields)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"the folder's politeness annotator is damaged: {error!r}") from error

    def save(self, path: Path) -> None:
        partial = path.with_name(f".{path.name}.partial")
        try:
            with writing(path):
                write_versioned(partial, FORMAT, VERSION, asdict(self))
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def stored(self) -> dict[str, Any]:
        """The fields, as a data or model folder holds them in the `rules` of its politeness."""
        return {"version": VERSION, **asdict(self)}

    def __call__(self, source: str, target: str) -> str | None:
        """The label as a user's function gives it, so that this can measure an attribute of any name."""
        level = self.label(target, source)
        return None if level == "unknown" else level

    def label(self, target: str, source: str = "") -> str:
        found = self.probabilities(target)
        if self.ambiguous:
            found[self.ambiguous] = min(found[self.ambiguous], AMBIGUOUS_CAP)
        best, least = max(found, key=found.__getitem__), self._thresholds(source)
        is_shown = found[best] >= (least.ambiguous if best == self.ambiguous else least.clear)
        return best if is_shown else "unknown"

    def can_vouch(self, source: str, text: str, other: str) -> bool:
        """Whether two translations of a source are known to have the same register, or to need none.

        Many imperatives get no label, so equal labels alone would let "Espere" become "Espera".
        """
        level = self.label(text, source)
        return level == self.label(other, source) and (level != "unknown" or not Source(source).addresses)

    def probabilities(self, line: str) -> dict[str, float]:
        """For each register, the probability that the word which is most like it shows it."""
        words = [(BIAS, *word.features) for word in words_of(line)]
        found = {}
        for register in REGISTERS:
            weight = self.weights[register].get
            scores = (sum(filter(None, map(weight, features))) for features in words)
            found[register] = (1 + math.tanh(max(scores, default=-math.inf) / 2)) / 2  # it cannot overflow
        return found

    def _thresholds(self, source: str) -> Thresholds:
        if self.lang and language(self.lang).address_forms == {}:
            return EVERY_SENTENCE
        if not source.strip():
            return NO_SOURCE
        if not (english := Source(source)).is_english:
            return SOURCE_NOT_ENGLISH
        return SOURCE_WITH_YOU if english.has("you") else SOURCE_WITHOUT_YOU
