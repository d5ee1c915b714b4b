"""Measure any system's output, and print JSON.

Files have one sentence a line, plain or .gz. Shares are in percent.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from fairseq_control.evaluation.settings import DEFAULT_STYLES, parse_styles


def _file(meaning: str) -> dict[str, Any]:
    return {"type": Path, "metavar": "FILE", "help": meaning}


ARGUMENTS: dict[str, dict[str, Any]] = {
    "output": {"type": Path, "metavar": "OUTPUT", "help": "the translations"},
    "outputs": {"type": Path, "metavar": "OUTPUT", "nargs": "+", "help": "the first is the baseline"},
    "first": {"type": Path, "metavar": "A", "help": "the translations in one style"},
    "second": {"type": Path, "metavar": "B", "help": "those in the other"},
    "informal": {"type": Path, "metavar": "INFORMAL", "help": "the translations in the first style"},
    "formal": {"type": Path, "metavar": "FORMAL", "help": "those in the second"},
    "labels": {"type": Path, "metavar": "LABELS", "help": "a style's name or unknown on each line"},
    "seeds": {
        "metavar": "OUTPUT",
        "nargs": "+",
        "help": "for each seed, the prefix of its four files OUTPUT.FROM-TO, such as out.informal-formal",
    },
    "--source": _file("the source text"),
    "--reference": _file("the reference translations"),
    "--reference…": {
        **_file("one or more references"),
        "dest": "references",
        "nargs": "+",
        "action": "extend",
    },
    "--text": _file("the English lines that were labelled"),
    "--formal": _file("formal references, with phrases marked [F]…[/F]"),
    "--informal": _file("informal references, marked alike"),
    "--data": {"type": Path, "metavar": "FOLDER", "help": "a data or model folder"},
    "--lang": {"help": "the output's language"},
    "--lang=en": {"default": "en", "help": "the output's language (default: en)"},
    "--source-lang": {"default": "en", "metavar": "LANG", "help": "default: en"},
    "--level": {"choices": ("polite", "informal", "formal"), "help": "the level that was asked for"},
    "--politeness-rules": {"default": "default", "metavar": "NAME", "help": "Japanese also has: paper"},
    "--synonyms": {"action": "store_true", "help": "link WordNet's synonyms too"},
    "--meteor": {**_file("take the links from this output of METEOR's Matcher"), "dest": "meteor_file"},
    "--skip-commas": {"action": "store_true", "help": "leave commas out of PoD, as the paper's authors do"},
    "--style-test": {"metavar": "PREFIX", "help": "PREFIX.STYLE, and any PREFIX.STYLE.ref0, .ref1, …"},
    "--styles": {
        "type": parse_styles,
        "default": DEFAULT_STYLES,
        "metavar": "A,B",
        "help": f"default: {','.join(DEFAULT_STYLES)}",
    },
}

# What each measure is, and its arguments. Those in brackets are optional.
MEASURES = {
    "bleu": ("BLEU, with a paired bootstrap for several outputs", "outputs --reference… --lang"),
    "chrf": ("chrF, with a paired bootstrap for several outputs", "outputs --reference…"),
    "length": ("realized length shift, in subwords", "output --reference --data"),
    "politeness": (
        "share of outputs in a register; with --reference, of those whose reference has one",
        "output --lang --level [--politeness-rules] [--source] [--reference]",
    ),
    "monotonicity": ("reordering, against that of the references", "output --source --reference --data"),
    "survival": (
        "share of numbers, names and negations that reach the output",
        "output --source --reference [--source-lang] --lang",
    ),
    "matched": ("matched accuracy and coverage, as at IWSLT 2022", "output --formal --informal --lang"),
    "compliance": ("share of outputs as long as their source, within a tenth", "output --source"),
    "lepod": (
        "lexical and positional differences between two outputs",
        "first second [--lang=en] [--synonyms] [--meteor] [--skip-commas]",
    ),
    "style": (
        "counts of identical outputs and, in English, of five kinds of change",
        "informal formal [--lang=en]",
    ),
    "contractions": (
        "share of English outputs with a contraction; with --reference, of those whose reference has one",
        "output [--reference]",
    ),
    "labels": ("precision and coverage of style labels, by English contractions", "labels --text [--styles]"),
    "transfer": (
        "BLEU of rewriting in four directions, as mean and deviation over seeds",
        "seeds --style-test [--styles] [--lang=en]",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    measures = parser.add_subparsers(required=True, dest="measure", metavar="MEASURE")
    for measure, (text, arguments) in MEASURES.items():
        command = measures.add_parser(measure, help=text, description=text)
        names = []
        for argument in arguments.split():
            key = argument.strip("[]")
            flag = key.rstrip("…").partition("=")[0]  # what follows tells two forms of one option apart
            required: dict[str, Any] = {"required": True} if argument.startswith("--") else {}
            names.append(command.add_argument(flag, **ARGUMENTS[key], **required).dest)
        command.set_defaults(names=names)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.evaluation import score

    result = getattr(score, args.measure)(**{name: getattr(args, name) for name in args.names})
    print(json.dumps(result, indent=1, ensure_ascii=False))
