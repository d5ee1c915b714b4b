"""The `fairseq-control` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from fairseq_control import InputError, __version__

COMMANDS = (
    "prepare",
    "annotate",
    "align",
    "export",
    "retrofit",
    "translate",
    "info",
    "bake",
    "infer-style",
    "evaluate",
    "score",
    "compare",
    "path",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fairseq-control", description="Machine translation with dials.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        text = module.__doc__ or ""
        command = commands.add_parser(name, help=text.partition("\n")[0], description=text)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = build_parser()
    args, left = parser.parse_known_args(argv)
    # argparse gives up on an optional FILE once an option has come between it and MODEL.
    if len(left) == 1 and not left[0].startswith("--") and getattr(args, "file", "") is None:
        args.file = Path(left.pop())
    if left:
        parser.error(f"unrecognized arguments: {' '.join(left)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Leave by an exception, so that scratch folders are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        sys.exit(128 + signal.SIGPIPE)
    except (InputError, OSError) as error:
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        sys.exit(f"fairseq-control: error: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _discard_output() -> None:
    """Python flushes once more on exit, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
