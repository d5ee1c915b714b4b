"""Translate text or subtitles: one output line for each input line, or the same subtitle format."""

import argparse
import io
import logging
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.text import TextFile, writing
from fairseq_control.cli.arguments import (
    add_annotator_argument,
    add_model_arguments,
    add_search_arguments,
    positive_int,
)
from fairseq_control.cli.progress import line_progress
from fairseq_control.formats import LINE_FORMATS, SUBTITLE_FORMATS
from fairseq_control.formats.recognition import format_of
from fairseq_control.formats.review import ReviewEntry, new_review
from fairseq_control.formats.terms import read_terms

if TYPE_CHECKING:
    from fairseq_control.translate.translator import Translator

logger = logging.getLogger(__name__)

FOR_LINES = ("attr_file", "references", "max_chars", "isometric", "nbest")
FOR_SUBTITLES = ("cps", "line_chars", "max_lines", "no_fit", "cue", "speaker")

AddToReview = Callable[[ReviewEntry], None]


class Outcome(NamedTuple):
    """What decides the exit status of a run."""

    reported: int  # how many lines or cues have a problem, or were not translated
    failure: str | None  # the message for those that were not translated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_model_arguments(parser)
    add("file", type=Path, nargs="?", metavar="FILE", help="default: standard input")
    add(
        "--format",
        type=str.lower,
        choices=(*LINE_FORMATS, *SUBTITLE_FORMATS),
        help="of the input and the output (default: by FILE's ending, or else text)",
    )
    add(
        "--encoding",
        type=_encoding,
        default="UTF-8",
        metavar="NAME",
        help="of a FILE without a byte-order mark, such as cp1252 (default: UTF-8, as the output always is)",
    )
    add("--review", type=Path, metavar="FILE", help="write a CSV of all that was rephrased or is doubtful")
    add("--strict", action="store_true", help="exit with status 1 if any line or cue has a problem")
    request = parser.add_mutually_exclusive_group()
    request.add_argument(
        "--attr-weights",
        action="append",
        metavar="REQUEST",
        help="for example length=0.9,politeness=polite; give it again for another column of output",
    )
    request.add_argument("--attr-file", type=Path, metavar="FILE", help="a request for each input line")
    add("--references", type=Path, metavar="FILE", help="the translations that oracle requests measure")
    add_annotator_argument(parser, "for an oracle request")
    add("--allow-out-of-range", action="store_true", help="accept values far outside the training range")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--max-chars", type=positive_int, metavar="N", help="rephrase longer translations")
    budget.add_argument(
        "--isometric", action="store_true", help="rephrase to within 10%% of the source's length"
    )
    add("--keep", action="append", default=[], metavar="TERM", help="do not translate this; may be repeated")
    add("--keep-file", type=Path, metavar="FILE", help="terms not to translate, one on each line")
    add(
        "--nbest",
        type=positive_int,
        metavar="N",
        help="print JSON lines with N translations and their scores",
    )
    add("--exact", action="store_true", help="the output of fairseq or transformers: slower, and unprotected")
    add("--threads", type=positive_int, metavar="N", help="default: all cores")
    add_search_arguments(parser)

    add = parser.add_argument_group("subtitles").add_argument
    usual = "(default: what is usual in the target language)"
    add("--cps", type=float, metavar="N", help=f"characters a second {usual}")
    add("--line-chars", type=positive_int, metavar="N", help=f"characters a line {usual}")
    add("--max-lines", type=positive_int, metavar="N", help=f"lines a cue {usual}")
    add("--no-fit", action="store_true", help="report the cues that do not fit, but rephrase none")
    add("--cue", action="append", metavar="N[-M]:REQUEST", help="a request for these cues alone")
    add("--speaker", action="append", metavar="NAME:REQUEST", help="a request for this speaker alone")


def run(args: argparse.Namespace) -> None:
    args.file = None if args.file == Path("-") else args.file
    args.format = args.format or (format_of(args.file, args.encoding) if args.file else None)
    is_subtitles = args.format in SUBTITLE_FORMATS
    for name in FOR_LINES if is_subtitles else FOR_SUBTITLES:
        if getattr(args, name) is not None and getattr(args, name) is not False:
            kind = "lines of text" if is_subtitles else "subtitles: a .srt, .vtt or .ass file, or --format"
            raise InputError(f"--{name.replace('_', '-')} is for {kind}")
    args.keep += read_terms(args.keep_file) if args.keep_file else []
    if args.review:
        _check_review_path(args)
    with new_review(args.review) if args.review else nullcontext(lambda entry: None) as add_to_review:
        outcome = (_print_subtitles if is_subtitles else _print_lines)(_load(args), args, add_to_review)
    if outcome.failure:
        raise InputError(outcome.failure)
    if args.strict and outcome.reported:
        unit = "cues" if is_subtitles else "lines"
        raise InputError(f"--strict: a problem was reported for {outcome.reported:,} of the {unit}")


def _check_review_path(args: argparse.Namespace) -> None:
    """Refuse a review that would replace one of the run's other files."""
    others = [args.file, args.keep_file, args.attr_file, args.references]
    for other in filter(None, [*others, Path("/dev/stdin"), Path("/dev/stdout")]):
        if args.review.exists() and other.exists() and args.review.samefile(other):
            raise InputError(f"--review {args.review} would overwrite {other}; choose another name")


def _load(args: argparse.Namespace) -> "Translator":
    from data_prep.annotate.functions import load_functions
    from data_prep.common.hardware import keep_freed_memory
    from fairseq_control.translate.translator import Translator

    keep_freed_memory()
    return Translator.load(
        args.model,
        source_lang=args.source_lang,
        target_lang=args.target_lang,
        revision=args.revision,
        device=args.device,
        exact=args.exact,
        threads=args.threads,
        allow_out_of_range=args.allow_out_of_range,
        annotators=load_functions(args.annotators),
    )


def _print_lines(translator: "Translator", args: argparse.Namespace, add_to_review: AddToReview) -> Outcome:
    from fairseq_control.formats.lines import LineSettings
    from fairseq_control.formats.stream import Stream
    from fairseq_control.search.options import SearchOptions

    requests = [] if args.attr_file else list(map(translator.parser.parse, args.attr_weights or [""]))
    stream = Stream(
        translator,
        args.file,
        LineSettings(requests, args.max_chars, args.isometric, args.keep),
        SearchOptions(max(args.beam, args.nbest or 1), args.lenpen),
        format=args.format,
        nbest=args.nbest,
        request_file=args.attr_file,
        reference_file=args.references,
        encoding=args.encoding,
    )
    total = rephrased = reported = failures = 0
    first = ""
    with line_progress(args.file, args.encoding) as advance:
        for chunk in stream:
            _print("".join(f"{line.text}\n" for line in chunk))
            for line in chunk:
                for problem in line.problems:
                    logger.warning("line %d: %s", line.number, problem)
                if line.error:
                    logger.error("line %d: not translated: %s", line.number, line.error)
                    failures += 1
                    first = first or f"{args.file or 'standard input'}, line {line.number}: {line.error}"
                for entry in line.review:
                    add_to_review(entry)
                rephrased += line.is_rephrased
                reported += bool(line.problems or line.error)
            total += len(chunk)
            advance(len(chunk))
    if rephrased or reported or args.review:
        logger.info("%d of %d lines rephrased, %d reported", rephrased, total, reported)
    failure = f"could not translate {failures:,} of the lines. The first is {first}"
    return Outcome(reported, failure if failures else None)


def _print_subtitles(
    translator: "Translator", args: argparse.Namespace, add_to_review: AddToReview
) -> Outcome:
    from fairseq_control.subtitles.limits import Limits
    from fairseq_control.subtitles.translation import translate_subtitles

    request, *others = args.attr_weights or [""]
    if others:
        raise InputError("subtitles take one --attr-weights; give cues their own with --cue or --speaker")
    file = TextFile(args.file, args.encoding)
    result = translate_subtitles(
        translator,
        file.text(),
        request,
        format=args.format,
        name=file.name,
        limits=Limits(args.cps, args.line_chars, args.max_lines),
        fit=not args.no_fit,
        cues=[_named("--cue", x) for x in args.cue or ()],
        speakers=[_named("--speaker", x) for x in args.speaker or ()],
        keep=args.keep,
        beam=args.beam,
        lenpen=args.lenpen,
    )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # the file has its own line ends, which Windows would double
    _print(result.text)
    for problem in result.problems:
        logger.warning("%s", problem)
    for entry in result.review:
        add_to_review(entry)
    counts = (result.fitting, result.cues, result.rephrased, len(result.problems))
    logger.info("%d of %d cues fit; %d rephrased, %d reported", *counts)
    failure = f"could not translate {result.untranslated:,} of the cues; they keep their text"
    return Outcome(len(result.problems), failure if result.untranslated else None)


def _print(text: str) -> None:
    with writing("standard output"):
        print(text, end="", flush=True)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError) as error:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}; try cp1252 or shift_jis") from error
    return name


def _named(flag: str, text: str) -> tuple[str, str]:
    """Split the NAME:REQUEST of --cue or --speaker."""
    name, colon, request = text.partition(":")
    if not colon or "=" in name:
        raise InputError(f"{flag} {text}: put a colon before the request, as in {flag} …:politeness=polite")
    return name, request
