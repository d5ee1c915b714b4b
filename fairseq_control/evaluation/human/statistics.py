"""Combines the raters' judgments into verdicts, and measures their significance and agreement."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from nltk.metrics.agreement import AnnotationTask
from scipy.stats import binomtest

from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json

WIN, TIE, LOSS = "win", "tie", "loss"
T = TypeVar("T", bound=Hashable)


class Judgment(NamedTuple):
    rater: int
    line: int
    outcome: str


def sign_test(win: int, tie: int, loss: int) -> float:
    """The two-sided p-value. Ties are split evenly and an odd one is dropped, as Demšar (2006) advises."""
    trials = win + loss + tie // 2 * 2
    return float(binomtest(win + tie // 2, trials).pvalue) if trials else 1.0


def tally(verdicts: Iterable[str]) -> Json:
    found = Counter(verdicts)
    counts = {outcome: found[outcome] for outcome in (WIN, TIE, LOSS)}
    return {**counts, "p_value": float(f"{sign_test(**counts):.4g}")}


def majority(judgments: Sequence[Judgment]) -> dict[int, str]:
    """Each line's most frequent outcome, or a tie if several are."""
    verdicts = {}
    for line, outcomes in _by_line(judgments).items():
        (outcome, votes), *others = Counter(outcomes).most_common()
        verdicts[line] = TIE if others and others[0][1] == votes else outcome
    return verdicts


def alpha(judgments: Sequence[Judgment]) -> float | None:
    """Krippendorff's nominal α, or None unless the lines with several judgments differ in outcome."""
    outcomes = _by_line(judgments)
    paired = [judgment for judgment in judgments if len(outcomes[judgment.line]) > 1]
    return AnnotationTask(paired).alpha() if len({x.outcome for x in paired}) > 1 else None


def mace(judgments: Sequence[Judgment]) -> tuple[dict[int, str], dict[int, float]]:
    """Each line's outcome and each rater's competence, estimated together (Hovy et al., 2013)."""
    try:
        import pandas
        from crowdkit.aggregation import MACE
    except ImportError as error:
        raise InputError('MACE needs crowd-kit: pip install "crowd-kit>=1.4"') from error
    if all(len(outcomes) < 2 for outcomes in _by_line(judgments).values()):
        raise InputError("MACE needs pairs that several raters judged")
    # crowd-kit mixes up raters and labels unless they first appear in sorted order, so renumber them.
    raters, outcomes = _numbered(x.rater for x in judgments), _numbered(x.outcome for x in judgments)
    rows = [(raters[rater], line, outcomes[outcome]) for rater, line, outcome in judgments]
    # Its restarts all begin at the same point, so one is as good as ten.
    model = MACE(n_restarts=1).fit(pandas.DataFrame(rows, columns=["worker", "task", "label"]))
    competence = model.spamming_[:, 1] / model.spamming_.sum(1)
    return (
        {line: list(outcomes)[label] for line, label in model.labels_.items()},
        dict(zip(raters, competence.tolist(), strict=True)),
    )


def _by_line(judgments: Sequence[Judgment]) -> dict[int, list[str]]:
    outcomes = defaultdict(list)
    for judgment in judgments:
        outcomes[judgment.line].append(judgment.outcome)
    return outcomes


def _numbered(values: Iterable[T]) -> dict[T, int]:
    return {value: index for index, value in enumerate(dict.fromkeys(values))}
