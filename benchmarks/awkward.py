"""Lines that repeat one unit, on which a careless pattern takes quadratic time.

Each job gets a line, and one ten times as long. Its time should grow about tenfold.
"""

import argparse
import timeit
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from data_prep import politeness
from fairseq_control import InputError, Result, Segment, Translator
from fairseq_control.subtitles.translation import translate_subtitles
from fairseq_control.translate.icu.branches import by_branch
from fairseq_control.translate.protection.masking import Protection
from fairseq_control.translate.protection.reading import escapes_of
from fairseq_control.translate.sentences import split_sentences

REPEATS = 2000
PLAIN = ["!", ".", "a", "A", "1", "a-", "a.", "<", "'", '<a b="']
GERMAN = ["ihr ", "Sie haben. ", "Tom, ", "frage, ", "und "]
SIGNS = [
    "{",
    "{a",
    "%",
    "%a",
    "`",
    "*a ",
    "_",
    "a_",
    "[",
    "a[",
    "](",
    "&",
    "&amp;",
    "\\",
    "\\n",
    "@",
    "a@",
    "$",
]
SIGNS += [
    " ",
    "\t",
    "- ",
    "-1",
    "1,",
    "1×",
    "<b>",
    "<b>a</b> ",
    "<code>",
    "://",
    "a://",
    "/a",
    ":a",
    "%s ",
    "ﬁ",
]
ICU = ["{n, plural, ", "{n, plural, other {a}} ", "'{", "{n, select, a {"]
FRENCH = ["et ", "ne le ", "si ", "arrose le, "]

Job = Callable[[str], object]


def jobs(translator: Translator) -> dict[str, tuple[Job, list[str]]]:
    def annotate(lang: str, line: str) -> object:
        return politeness.label(lang, [line], ["you, they " * (len(line) // 10)])

    protection = Protection(translator.vocabulary.source, ["boat", *(f"term{n}" for n in range(1000))])

    def mask(line: str) -> object:
        return next(protection.maskings(f"We go {line}"))

    return {
        "politeness, de": (partial(annotate, "de"), PLAIN + GERMAN),
        "politeness, fr": (partial(annotate, "fr"), PLAIN + FRENCH),
        "sentences": (
            lambda line: split_sentences(f"Go. {line}.", "en", "de"),
            [*PLAIN, *SIGNS, "Go. ", "[a] "],
        ),
        "escapes": (escapes_of, SIGNS),
        "terms": (mask, [*PLAIN, *SIGNS, "boat ", "<i>boat</i> ", "😀 a"]),
        "ICU messages": (lambda line: by_branch([Segment(line)], lambda own: [Result()] * len(own)), ICU),
        "subtitles": (partial(translate_subtitles, translator), PLAIN),
    }


def seconds(job: Job, line: str) -> float:
    def run() -> None:
        with suppress(InputError):  # a refusal must be quick too
            job(line)

    return min(timeit.repeat(run, number=1, repeat=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    print(f"{'job':<16}{'slowest unit':<16}{'ms':>8}{'10×':>8}")
    for name, (job, units) in jobs(Translator.load(parser.parse_args().model)).items():
        large, unit = max((seconds(job, unit * 10 * REPEATS), unit) for unit in units)
        print(f"{name:<16}{unit!r:<16}{1000 * seconds(job, unit * REPEATS):>8.1f}{1000 * large:>8.1f}")


if __name__ == "__main__":
    main()
