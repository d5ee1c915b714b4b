"""The review: the lines, cues or strings that were rephrased or are doubtful, for a person to check."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fairseq_control.formats.spreadsheet import new_spreadsheet

if TYPE_CHECKING:
    from fairseq_control.translate.segment import Result


class ReviewEntry(NamedTuple):
    """One line, cue or string to check. The fields are the columns of the review file."""

    number: str  # of the line, the cue's number or identifier, or the string's place
    time: str  # a cue's start and end; otherwise empty
    source: str
    before: str  # the free translation, if it was rephrased; otherwise empty
    after: str  # what the output holds
    reason: str


def problems_of(result: "Result") -> Sequence[str]:
    """What to report about a result: its error, or else its problems."""
    return [f"not translated: {result.error}"] if result.error else result.problems


def reason_for(is_rephrased: bool, problems: Iterable[str]) -> str:
    """Why a translation needs checking. It is empty if there is no reason."""
    problems = list(problems)
    is_unsaid = is_rephrased and not any(problem.startswith("rephrased") for problem in problems)
    return "; ".join(["rephrased", *problems] if is_unsaid else problems)


@contextmanager
def new_review(path: Path) -> Iterator[Callable[[ReviewEntry], None]]:
    """Give a function that adds an entry to a CSV file, which is written whole or not at all."""
    with new_spreadsheet(path) as write_row:
        write_row(ReviewEntry._fields)
        yield write_row
