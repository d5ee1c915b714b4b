"""Translate text, subtitles or a catalogue: one output line for each input line, or the same format."""

import argparse
import io
import logging
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.text import writing
from fairseq_control.cli.arguments import (
    add_annotator_argument,
    add_model_arguments,
    add_search_arguments,
    positive_int,
)
from fairseq_control.cli.progress import line_progress, string_progress
from fairseq_control.formats import CATALOGUE_FORMATS, DOCUMENT_FORMATS, LINE_FORMATS, SUBTITLE_FORMATS
from fairseq_control.formats.recognition import format_of
from fairseq_control.formats.review import ReviewEntry, new_review
from fairseq_control.formats.terms import read_terms

if TYPE_CHECKING:
    from fairseq_control.translate.glossary.entries import Glossary
    from fairseq_control.translate.translator import Translator

logger = logging.getLogger(__name__)

# The settings that only some formats take, and what to call those formats.
RESTRICTED = [
    ("attr_file references max_chars isometric nbest", (None, *LINE_FORMATS), "lines of text"),
    (
        "cps line_chars max_lines no_fit cue speaker",
        SUBTITLE_FORMATS,
        "subtitles: a .srt, .vtt or .ass file, or --format",
    ),
    ("existing", ("json",), "JSON catalogues; PO and XLIFF files hold their own translations"),
]

AddToReview = Callable[[ReviewEntry], None]


class Outcome(NamedTuple):
    """What decides the exit status of a run."""

    unit: str  # lines, cues or strings
    reported: int  # how many of them have a problem, or were not translated
    failure: str | None  # the message for those that were not translated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_model_arguments(parser)
    add("file", type=Path, nargs="?", metavar="FILE", help="default: standard input")
    add(
        "--format",
        type=str.lower,
        choices=(*LINE_FORMATS, *DOCUMENT_FORMATS),
        help="of the input and the output (default: by FILE's ending, or else text)",
    )
    add(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="of a FILE without a byte-order mark, such as cp1252 (default: what it declares, or UTF-8)",
    )
    add("--review", type=Path, metavar="FILE", help="write a CSV of all that was rephrased or is doubtful")
    add("--strict", action="store_true", help="exit with status 1 if any line, cue or string has a problem")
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
    add("--glossary", type=Path, metavar="FILE", help="terms and the translations they must get: TSV or CSV")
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

    add = parser.add_argument_group("catalogues").add_argument
    add("--existing", type=Path, metavar="FILE", help="the target language's JSON, whose translations stay")


def run(args: argparse.Namespace) -> None:
    args.file = None if args.file == Path("-") else args.file
    args.format = args.format or (format_of(args.file, args.encoding or "UTF-8") if args.file else None)
    for names, formats, kind in RESTRICTED:
        for name in () if args.format in formats else names.split():
            if getattr(args, name) is not None and getattr(args, name) is not False:
                raise InputError(f"--{name.replace('_', '-')} is for {kind}")
    args.keep += read_terms(args.keep_file) if args.keep_file else []
    if args.review:
        _check_review_path(args)
    with new_review(args.review) if args.review else nullcontext(lambda entry: None) as add_to_review:
        print_all = _print_document if args.format in DOCUMENT_FORMATS else _print_lines
        outcome = print_all(_load(args), args, add_to_review)
    if outcome.failure:
        raise InputError(outcome.failure)
    if args.strict and outcome.reported:
        raise InputError(f"--strict: a problem was reported for {outcome.reported:,} of the {outcome.unit}")


def _check_review_path(args: argparse.Namespace) -> None:
    """Refuse a review that would replace one of the run's other files."""
    others = [args.file, args.keep_file, args.glossary, args.attr_file, args.references, args.existing]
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


def _glossary(translator: "Translator", args: argparse.Namespace) -> "Glossary | None":
    from fairseq_control.formats.glossary import read_glossary

    return read_glossary(args.glossary, translator.languages) if args.glossary else None


def _print_lines(translator: "Translator", args: argparse.Namespace, add_to_review: AddToReview) -> Outcome:
    from fairseq_control.formats.lines import LineSettings
    from fairseq_control.formats.stream import Stream
    from fairseq_control.search.options import SearchOptions

    requests = [] if args.attr_file else list(map(translator.parser.parse, args.attr_weights or [""]))
    stream = Stream(
        translator,
        args.file,
        LineSettings(
            requests, args.max_chars, args.isometric, args.keep, glossary=_glossary(translator, args)
        ),
        SearchOptions(max(args.beam, args.nbest or 1), args.lenpen),
        format=args.format,
        nbest=args.nbest,
        request_file=args.attr_file,
        reference_file=args.references,
        encoding=args.encoding or "UTF-8",
    )
    total = rephrased = reported = failures = 0
    first = ""
    with line_progress(args.file, stream.encoding) as advance:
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
    return Outcome("lines", reported, failure if failures else None)


def _print_document(
    translator: "Translator", args: argparse.Namespace, add_to_review: AddToReview
) -> Outcome:
    from fairseq_control.documents.translation import translate_document
    from fairseq_control.formats.reading import read_bytes

    is_catalogue = args.format in CATALOGUE_FORMATS
    request, *others = args.attr_weights or [""]
    if others and is_catalogue:
        raise InputError("a catalogue takes one --attr-weights")
    if others:
        raise InputError("subtitles take one --attr-weights; give cues their own with --cue or --speaker")
    with string_progress() if is_catalogue else nullcontext() as progress:
        result = translate_document(
            translator,
            read_bytes(args.file),
            str(args.file or "standard input"),
            request,
            format=args.format,
            encoding=args.encoding,
            keep=args.keep,
            glossary=_glossary(translator, args),
            beam=args.beam,
            lenpen=args.lenpen,
            subtitles=None if is_catalogue else _subtitle_settings(args),
            existing=read_bytes(args.existing) if args.existing else None,
            progress=progress,
        )
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")  # the file has its own line ends, which Windows would double
    _print(result.text)
    for problem in result.problems:
        logger.warning("%s", problem)
    for entry in result.review:
        add_to_review(entry)
    logger.info("%s", result.summary)
    return Outcome(result.unit, len(result.problems), result.failure)


def _subtitle_settings(args: argparse.Namespace) -> dict[str, Any]:
    from fairseq_control.subtitles.limits import Limits

    return {
        "limits": Limits(args.cps, args.line_chars, args.max_lines),
        "fit": not args.no_fit,
        "cues": [_named("--cue", x) for x in args.cue or ()],
        "speakers": [_named("--speaker", x) for x in args.speaker or ()],
    }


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
