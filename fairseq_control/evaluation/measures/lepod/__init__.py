"""LePoD: the lexical and positional differences between two outputs (Niu and Carpuat, 2020)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json, number
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_file, add_lang
from fairseq_control.evaluation.measures.lepod import alignment, meteor
from fairseq_control.evaluation.measures.lepod.linker import Linker


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("first", type=Path, metavar="A", help="the translations in one style")
    add("second", type=Path, metavar="B", help="those in the other")
    add_lang(parser, default="en")
    add("--synonyms", action="store_true", help="link WordNet's synonyms too")
    add_file(parser, "--meteor", "take the links from this output of METEOR's Matcher", required=False)
    add("--skip-commas", action="store_true", help="leave commas out of PoD, as the paper's authors do")


def score(args: Namespace) -> Json:
    firsts, seconds = read_parallel(args.first, args.second)
    if args.meteor and args.synonyms:
        raise InputError("--meteor gives all the links; leave --synonyms out")
    if args.meteor:
        alignments, signature = meteor.read_alignments(args.meteor, firsts, seconds), meteor.SIGNATURE
    else:
        linker = Linker(args.lang, args.synonyms)
        alignments, signature = list(map(linker.align, firsts, seconds)), linker.signature
    totals = alignment.counts(alignments, args.skip_commas).sum(0)
    return {
        "led": number(alignment.led(totals)),
        "pod": number(alignment.pod(totals)),
        "signature": signature + "|commas:skipped" * args.skip_commas,
    }
