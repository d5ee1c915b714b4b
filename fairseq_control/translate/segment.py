"""What goes into a translator, and what comes out. Every interface and file format uses these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.controls.request import DialValue, Request
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.glossary.entries import Glossary


@dataclass(frozen=True)
class Segment:
    """One text to translate, with all that is asked of its translation.

    Attributes:
        text: A label, a sentence or several paragraphs.
        request: The dials' values, from `Translator.parser`. An empty request is neutral.
        budget: How many characters the translation may have.
        keep: Terms not to translate. Let segments share one long list, which is then indexed only once.
        reference: The translation on which an oracle request is measured.
        id: Any value of the caller's. It is copied to the result.
        glossary: The translations that terms must get. Let segments share one.
    """

    text: str
    request: Request = field(default_factory=dict)
    budget: Budget | None = None
    keep: Sequence[str] = ()
    reference: str | None = None
    id: Any = None
    glossary: Glossary | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"a segment's text is a string, not {self.text!r}")
        if not (
            isinstance(self.request, dict) and all(isinstance(x, DialValue) for x in self.request.values())
        ):
            raise InputError(
                f"a segment's request comes from translator.parser.parse(…), unlike {self.request!r}"
            )
        if not isinstance(self.budget, Budget | None):
            raise InputError(f"a segment's budget is a Budget, such as Budget(0, 42), not {self.budget!r}")
        if not isinstance(self.glossary, Glossary | None):
            raise InputError(f"a segment's glossary is a Glossary(…), not a {type(self.glossary).__name__}")


class Translation(NamedTuple):
    """One entry of an n-best list. `problem` holds all its problems, separated by semicolons."""

    text: str
    score: float
    problem: str | None = None


@dataclass(frozen=True)
class Result:
    """The translation of a segment, or the reason why it has none.

    Attributes:
        text: The best translation. It is empty if there is an error.
        score: The natural log-probability divided by length ** lenpen; for several sentences, their mean.
        problems: What is wrong with the translation: for example, it misses its budget.
        error: Why the segment could not be translated.
        alternatives: The rest of the n-best list, best first.
        free: The translation without a budget or a percentage, if it had to be rephrased.
        id: The segment's id.
    """

    text: str = ""
    score: float = 0.0
    problems: tuple[str, ...] = ()
    error: str | None = None
    alternatives: tuple[Translation, ...] = ()
    free: str | None = None
    id: Any = None

    @property
    def is_rephrased(self) -> bool:
        """Whether a budget or a percentage changed the translation. `free` then holds what it was."""
        return self.free is not None

    @property
    def best(self) -> Translation:
        """The first entry of the n-best list."""
        return Translation(self.text, self.score, "; ".join(self.problems) or None)

    @property
    def nbest(self) -> list[Translation]:
        """The n-best list, which is empty if there is an error."""
        return [] if self.error else [self.best, *self.alternatives]
