"""Translating the benchmark's text under each limit."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.film import SOURCE_CPS
from data_prep.common.text import read_lines, write_lines
from data_prep.languages import SubtitleLimits
from fairseq_control import Budget, Segment, Translator

# For each limit: the text, and a line's budget from its source and its free translation.
LIMITS: dict[str, tuple[str, Callable[[str, str], Budget | None]]] = {
    "sentences, 85%": ("sentences", lambda _, free: Budget(0, len(free) * 85 // 100)),
    "sentences, 70%": ("sentences", lambda _, free: Budget(0, len(free) * 70 // 100)),
    "sentences, isometric": ("sentences", lambda source, _: Budget.isometric(source)),
    "subtitles": (
        "subtitles",
        lambda source, _: Budget(0, int(len(source) * SubtitleLimits().cps / SOURCE_CPS)),
    ),
    "interface, 85%": ("interface", lambda _, free: Budget(0, len(free) * 85 // 100)),
}


class Output(NamedTuple):
    model: str
    limit: str
    status: str  # "fits", "reported" if it fits but has another problem, or "misses"
    source: str
    free: str
    text: str

    @property
    def is_silently_rephrased(self) -> bool:
        return self.status == "fits" and self.text != self.free


def translate(model: str, folder: Path) -> Iterator[Output]:
    translator = Translator.load(model, source_lang="en", target_lang="de", threads=1)
    free: dict[str, str] = {}
    for limit, (name, budget_of) in LIMITS.items():
        sources = list(read_lines(folder / f"{name}.en"))
        new = [Segment(source, id=source) for source in sources if source not in free]
        free |= {result.id: result.text for result in translator.translate_segments(new)}
        segments = [Segment(source, budget=budget_of(source, free[source])) for source in sources]
        for segment, result in zip(segments, translator.translate_segments(segments), strict=True):
            misses = segment.budget and segment.budget.problem(result.text)
            status = "misses" if misses else "reported" if result.problems else "fits"
            yield Output(Path(model).name, limit, status, segment.text, free[segment.text], result.text)


def write_outputs(path: Path, outputs: Iterable[Output]) -> None:
    write_lines(path, ["\t".join(output) for output in outputs])


def read_outputs(path: Path) -> list[Output]:
    return [Output(*line.split("\t")) for line in read_lines(path)]
