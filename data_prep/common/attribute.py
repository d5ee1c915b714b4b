"""What an attribute is: a name, and what its values were in the training data."""

import re
from dataclasses import dataclass, field
from typing import Any

from data_prep.common.errors import InputError

BUILT_IN = ("length", "characters", "politeness", "monotonicity")
RATIOS = ("length", "characters")  # of the target's size to the source's
OWN = "own"  # the `rules` of an attribute whose values came from the user's labels or function
NEUTRAL, ORACLE = "neutral", "oracle"
LEAST_EXAMPLES = 20  # training pairs that each level needs
# No attribute may have these names: they are keys of a JSON line, or arguments of `Translator.translate`.
OPTIONS = (
    *("text", "texts", "id", "n", "settings", "attr_weights"),
    *("max_chars", "isometric", "beam", "lenpen", "references", "keep", "glossary"),
)


@dataclass(frozen=True)
class Attribute:
    """A property of a translation. Each sentence has one number for it, or NaN if it is not annotated.

    A discrete attribute stores the number of its level: the weight on the paper's continuous scale.
    """

    name: str
    annotated: int  # training sentences that have a value
    percentiles: list[float]  # 0.1, then 1 to 99, then 99.9
    levels: dict[str, float] = field(default_factory=dict)
    level_counts: dict[str, int] = field(default_factory=dict)
    rules: str | dict[str, Any] = "default"  # the annotator's rule set, or a learned annotator itself
    is_style: bool = False  # learned from monolingual rewrites; no annotator measures it

    @property
    def is_own(self) -> bool:
        return self.rules == OWN

    @property
    def key(self) -> str:
        """Its name among a model's weights. The prefix keeps a name like `type` from hiding a method."""
        return f"own_{self.name}" if self.is_own else self.name

    @property
    def low(self) -> float:
        return self.percentiles[0]

    @property
    def median(self) -> float:
        return self.percentiles[50]

    @property
    def high(self) -> float:
        return self.percentiles[-1]

    def shown(self, value: float) -> str:
        """Format a value. A user's own numbers get more digits, because they may be years."""
        return f"{value:.{6 if self.is_own else 3}g}"

    def check_learnable(self) -> None:
        for level, count in self.level_counts.items():
            if 0 < count < LEAST_EXAMPLES:
                raise InputError(
                    f"{self.name}={level} has too few training pairs to learn from ({count}); "
                    f"a level needs {LEAST_EXAMPLES}. Add some, or leave {self.name} out"
                )
        if not self.levels and self.low == self.high:
            raise InputError(
                f"nearly all training pairs have {self.name}={self.low:g}, so no dial can learn it"
            )


def checked_name(flag: str, word: str, taken: tuple[str, ...] = ()) -> str:
    """The name in lower case. Raises InputError if a request could not hold it."""
    if not re.fullmatch(r"[^\W\d_][\w-]*", word):
        raise InputError(f"{flag}: a name is a letter, then letters, digits, _ or -; not {word!r}")
    if word.lower() in (NEUTRAL, ORACLE, "none", *taken):
        raise InputError(f"{flag}: {word!r} has another meaning in requests; choose another name")
    return word.lower()
