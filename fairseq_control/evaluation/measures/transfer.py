"""BLEU of rewriting from each of two styles into each, as mean and deviation over seeds."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import corpus_file
from data_prep.prepare.styles import style_file
from fairseq_control.evaluation.bootstrap import Json, Scores
from fairseq_control.evaluation.corpus import Corpus, even_sample, read_parallel
from fairseq_control.evaluation.measures.base import add_lang, add_styles
from fairseq_control.evaluation.measures.bleu import bleu_metric


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "seeds",
        metavar="OUTPUT",
        nargs="+",
        help="for each seed, the prefix of its four files OUTPUT.FROM-TO, such as out.informal-formal",
    )
    parser.add_argument(
        "--style-test",
        required=True,
        metavar="PREFIX",
        help="PREFIX.STYLE or PREFIX.STYLE.LANG, and any PREFIX.STYLE.ref0, .ref1, …",
    )
    add_styles(parser)
    add_lang(parser, default="en")


def score(args: Namespace) -> Json:
    found = {}
    for direction in read_directions(args.style_test, args.styles, args.lang):
        paths = [corpus_file(seed, direction.name) for seed in args.seeds]
        _, *outputs = read_parallel(Path(direction.corpus.prefix), *paths)
        metric = bleu_metric(args.lang, len(direction.references))
        scores = Scores([metric.counts(lines, *direction.references) for lines in outputs], metric.score)
        found[direction.name] = scores.summary(interval=True) | {"signature": metric.signature}
    return found


@dataclass(frozen=True)
class Direction:
    """A test set for rewriting from the style `source` into the style `target`."""

    source: str
    target: str
    corpus: Corpus  # its prefix is the file of the sources
    references: list[list[str]]  # by reference, then by sentence

    @property
    def name(self) -> str:
        return f"{self.source}-{self.target}"


def read_directions(
    prefix: str, styles: Sequence[str], lang: str, limit: int | None = None
) -> list[Direction]:
    """Read the two directions that change the style, then the two that keep it."""
    one, other = styles
    directions = []
    for source, target in [(one, other), (other, one), (one, one), (other, other)]:
        path = style_file(prefix, source, lang)
        files = read_parallel(path, *([path] if source == target else _references(prefix, target, lang)))
        rows = even_sample(range(len(files[0])), limit)
        sources, *references = ([lines[row] for row in rows] for lines in files)
        corpus = Corpus(str(path), [row + 1 for row in rows], sources, references[0])
        directions.append(Direction(source, target, corpus, references))
    return directions


def _references(prefix: str, style: str, lang: str) -> list[Path]:
    """The reference files of a style: numbered rewrites as in GYAFC, or else the one parallel file."""
    stem = Path(f"{prefix}.{style}.ref")
    endings = {x.name.removeprefix(stem.name) for x in stem.parent.iterdir() if x.name.startswith(stem.name)}
    numbers = {int(digits) for x in endings if (digits := x.removesuffix(".gz")).isdecimal()}
    found = list(takewhile(numbers.__contains__, count()))
    if len(found) < len(numbers):
        raise InputError(f"{stem}{len(found)} is missing, though {stem}{max(numbers)} exists")
    return [corpus_file(prefix, f"{style}.ref{n}") for n in found] or [style_file(prefix, style, lang)]
