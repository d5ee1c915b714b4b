"""Precision and coverage of style labels, judged by English contractions."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.prepare.styles import NO_STYLE
from fairseq_control.evaluation.bootstrap import Json, number, percent
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_file, add_styles
from fairseq_control.evaluation.measures.contractions import has_contraction, has_full_form


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("labels", type=Path, metavar="LABELS", help="a style's name or unknown on each line")
    add_file(parser, "--text", "the English lines that were labelled")
    add_styles(parser)


def score(args: Namespace) -> Json:
    lines, texts = read_parallel(args.labels, args.text)
    labels, choices = [line.strip().lower() for line in lines], [*args.styles, NO_STYLE]
    for line, label in enumerate(labels, start=1):
        if label not in choices:
            raise InputError(
                f"{args.labels}, line {line}: {label!r} is not one of {', '.join(choices)}; "
                "--styles names others"
            )
    return agreement(labels, texts, args.styles)


def rule_label(text: str, styles: Sequence[str]) -> str | None:
    """The first style if the text has a contraction, or else the second if it could have had one."""
    informal, formal = styles
    if has_contraction(text):
        return informal
    return formal if has_full_form(text) else None


def agreement(labels: Sequence[str], texts: Sequence[str], styles: Sequence[str]) -> Json:
    """How well labels agree with the rule."""
    rules = [rule_label(text, styles) for text in texts]
    given, by_rule, both = Counter(labels), Counter(rules), Counter(zip(labels, rules, strict=True))
    return {
        "sentences": len(labels),
        "labelled": number(percent([sum(given[style] for style in styles), len(labels)])),
        "styles": {
            style: {
                "labelled": given[style],
                "by_rule": by_rule[style],
                "precision": number(percent([both[style, style], given[style] - both[style, None]])),
                "precision_of_all": number(percent([both[style, style], given[style]])),
                "coverage": number(percent([both[style, style], by_rule[style]])),
            }
            for style in styles
        },
    }
