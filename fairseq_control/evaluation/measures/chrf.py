"""chrF, with a paired bootstrap for several outputs."""

from argparse import ArgumentParser, Namespace

from sacrebleu.metrics import CHRF

from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.measures.bleu import Metric, add_outputs_and_references, compare_files


def add_arguments(parser: ArgumentParser) -> None:
    add_outputs_and_references(parser)


def score(args: Namespace) -> Json:
    return compare_files(chrf_metric(len(args.references)), args.outputs, args.references)


def chrf_metric(references: int = 1) -> Metric:
    return Metric(CHRF, references)
