"""The table of fit rates and soundness, in Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from benchmarks.soundness.outputs import Output
from benchmarks.soundness.sheet import BROKEN, LABELS, Labels

COLUMNS = (
    *("model", "limit", "lines", "fit, %", "fit unreported, %"),
    *("rephrased unreported", "sound", "lose a detail", "broken or changed", "of these, sound before"),
)


def table(outputs: Iterable[Output], labels: Labels) -> Iterator[str]:
    """A row for each model and limit, and one for each model's total."""
    groups: dict[str, dict[str, list[Output]]] = defaultdict(lambda: defaultdict(list))
    for output in outputs:
        groups[output.model][output.limit].append(output)
    yield _row(COLUMNS)
    yield "|---" * len(COLUMNS) + "|"
    for model, by_limit in groups.items():
        everything = [output for own in by_limit.values() for output in own]
        for limit, own in (*by_limit.items(), ("all", everything)):
            yield _row([model, limit, *_figures(own, labels)])


def _figures(outputs: Sequence[Output], labels: Labels) -> list[int]:
    statuses = [output.status for output in outputs]
    fitting = len(outputs) - statuses.count("misses"), statuses.count("fits")
    pairs = [(labels[x.source, x.free], labels[x.source, x.text]) for x in outputs if x.is_silently_rephrased]
    return [
        len(outputs),
        *(round(100 * count / len(outputs)) for count in fitting),
        len(pairs),
        *(sum(after == label for _, after in pairs) for label in LABELS),
        sum(before != BROKEN and after == BROKEN for before, after in pairs),
    ]


def _row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"
