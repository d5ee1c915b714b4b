"""Length compliance: the share of outputs within a tenth of their source's length.

This is the measure of the IWSLT 2022 task on isometric translation.
"""

from argparse import ArgumentParser, Namespace

from fairseq_control.evaluation.bootstrap import Json, number, percent, ratio
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_output, add_source
from fairseq_control.translate.budget import Budget, characters


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_source(parser)


def score(args: Namespace) -> Json:
    outputs, sources = read_parallel(args.output, args.source)
    totals = [sum(map(characters, lines)) for lines in (outputs, sources)]
    return {
        "compliance": number(percent([sum(map(complies, sources, outputs)), len(sources)])),
        "ratio": number(ratio(totals)),
    }


def complies(source: str, output: str) -> bool:
    budget = Budget.isometric(source)
    return budget is None or budget.problem(output) is None
