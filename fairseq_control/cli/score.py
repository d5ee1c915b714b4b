"""Measure any system's output, and print JSON.

Files have one sentence a line, plain or .gz. Shares are in percent.
"""

import argparse
import json
from importlib import import_module
from typing import Any

from fairseq_control.evaluation import measures
from fairseq_control.evaluation.discovery import module_names, read_docstring


class MeasureParser(argparse.ArgumentParser):
    """The parser of one measure. It imports the measure, and with it numpy, only when that is chosen."""

    def __init__(self, module: str, **options: Any) -> None:
        super().__init__(**options)
        self.module = module

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if not self.get_default("score"):
            measure = import_module(self.module)
            measure.add_arguments(self)
            self.set_defaults(score=measure.score)
        return super().parse_known_args(args, namespace)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="MEASURE", parser_class=MeasureParser)
    for name in module_names(measures):
        module = f"{measures.__name__}.{name}"
        text = read_docstring(module)
        summary = text.partition("\n")[0].replace("%", "%%")  # argparse formats it
        commands.add_parser(name, module=module, help=summary, description=text)


def run(args: argparse.Namespace) -> None:
    print(json.dumps(args.score(args), indent=1, ensure_ascii=False))
