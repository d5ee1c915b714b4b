"""Matched accuracy and coverage, as in the IWSLT 2022 task on formality."""

import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence

from data_prep.common.errors import InputError
from data_prep.languages import language
from fairseq_control.evaluation.bootstrap import Json, number, percent
from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_file, add_lang, add_output

PHRASE = re.compile(r"\[F\](.+?)\[/F\]")


def add_arguments(parser: ArgumentParser) -> None:
    add_output(parser)
    add_file(parser, "--formal", "formal references, with phrases marked [F]…[/F]")
    add_file(parser, "--informal", "informal references, marked alike")
    add_lang(parser)


def score(args: Namespace) -> Json:
    outputs, formal, informal = read_parallel(args.output, args.formal, args.informal)
    return matched_accuracy(outputs, formal, informal, args.lang)


def matched_accuracy(
    outputs: Sequence[str], formal: Sequence[str], informal: Sequence[str], lang: str
) -> Json:
    """An output counts if it has a marked phrase of one reference, and none of the other."""
    for name, references in [("formal", formal), ("informal", informal)]:
        if not any(map(PHRASE.search, references)):
            raise InputError(f"the {name} references mark no phrase as [F]…[/F]; give the annotated file")
    found = Counter(
        (_has_phrase(output, one, lang), _has_phrase(output, other, lang))
        for output, one, other in zip(outputs, formal, informal, strict=True)
    )
    matched = found[True, False] + found[False, True]
    return {
        "formal": number(percent([found[True, False], matched])),
        "informal": number(percent([found[False, True], matched])),
        "coverage": number(percent([matched, len(outputs)])),
    }


def _has_phrase(output: str, reference: str, lang: str) -> bool:
    phrases = PHRASE.findall(reference)
    if language(lang).spaced is False:
        return any(phrase in output for phrase in phrases)
    return any(set(phrase.split(" ")) <= set(output.split(" ")) for phrase in phrases)
