"""Measure any system's output, and print JSON.

Files have one sentence a line, plain or .gz. Shares are in percent.
"""

import argparse
import json
from pathlib import Path
from typing import Any


def _file(meaning: str) -> dict[str, Any]:
    return {"type": Path, "metavar": "FILE", "help": meaning}


ARGUMENTS: dict[str, dict[str, Any]] = {
    "output": {"type": Path, "metavar": "OUTPUT", "help": "the translations"},
    "outputs": {"type": Path, "metavar": "OUTPUT", "nargs": "+", "help": "the first is the baseline"},
    "--source": _file("the source text"),
    "--reference": _file("the reference translations"),
    "--formal": _file("formal references, with phrases marked [F]…[/F]"),
    "--informal": _file("informal references, marked alike"),
    "--data": {"type": Path, "metavar": "FOLDER", "help": "a data or model folder"},
    "--lang": {"help": "the output's language"},
    "--source-lang": {"default": "en", "metavar": "LANG", "help": "default: en"},
    "--level": {"choices": ("polite", "informal", "formal"), "help": "the level that was asked for"},
    "--politeness-rules": {"default": "default", "metavar": "NAME", "help": "Japanese also has: paper"},
}

# What each measure is, and its arguments. Those in brackets are optional.
MEASURES = {
    "bleu": ("BLEU, with a paired bootstrap for several outputs", "outputs --reference --lang"),
    "chrf": ("chrF, with a paired bootstrap for several outputs", "outputs --reference"),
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
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    measures = parser.add_subparsers(required=True, dest="measure", metavar="MEASURE")
    for measure, (text, arguments) in MEASURES.items():
        command = measures.add_parser(measure, help=text, description=text)
        names = []
        for argument in arguments.split():
            flag = argument.strip("[]")
            required: dict[str, Any] = {"required": True} if argument.startswith("--") else {}
            names.append(command.add_argument(flag, **ARGUMENTS[flag], **required).dest)
        command.set_defaults(names=names)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.evaluation import score

    result = getattr(score, args.measure)(**{name: getattr(args, name) for name in args.names})
    print(json.dumps(result, indent=1, ensure_ascii=False))
