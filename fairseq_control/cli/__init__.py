"""The `fairseq-control` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from fairseq_control import InputError, __version__
from fairseq_control.cli.missing import installation_advice

COMMANDS = (
    "prepare",
    "annotate",
    "learn-annotator",
    "align",
    "export",
    "average",
    "retrofit",
    "translate",
    "serve",
    "info",
    "bake",
    "infer-style",
    "evaluate",
    "score",
    "compare",
    "path",
)
LOGGERS = ("fairseq_control", "data_prep")
BROKEN_PIPE_STATUS = 141  # 128 + SIGPIPE, as a shell reports it. Windows has no such signal.


def build_parser(names: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fairseq-control", description="Machine translation with dials.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in names:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        text = module.__doc__ or ""
        command = commands.add_parser(name, help=text.partition("\n")[0], description=text)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    # Importing the other commands' modules would add a tenth to the start of `translate`.
    parser = build_parser(argv[:1] if argv and argv[0] in COMMANDS else COMMANDS)
    args, left = parser.parse_known_args(argv)
    # argparse gives up on an optional FILE once an option has come between it and MODEL.
    if len(left) == 1 and not left[0].startswith("--") and getattr(args, "file", "") is None:
        args.file = Path(left.pop())
    if left:
        parser.error(f"unrecognized arguments: {' '.join(left)}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Turn SIGTERM into an exception, so that scratch folders are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with _logging_to_stderr():
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        sys.exit(BROKEN_PIPE_STATUS)
    except (InputError, OSError) as error:
        try:
            sys.stdout.flush()
        except OSError:
            _discard_output()
        sys.exit(f"fairseq-control: error: {error}")
    except ModuleNotFoundError as error:
        if not (advice := installation_advice(error.name or "")):
            raise
        sys.exit(f"fairseq-control: error: {advice}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    """Show the library's messages of level INFO and above on standard error, with no prefix."""
    handler = logging.StreamHandler(sys.stderr)
    before = [(logger, logger.level, logger.propagate) for logger in map(logging.getLogger, LOGGERS)]
    for logger, _, _ in before:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        logger.propagate = False  # fairseq's commands give the root logger a handler for standard output
    try:
        yield
    finally:
        for logger, level, propagate in before:
            logger.removeHandler(handler)
            logger.setLevel(level)
            logger.propagate = propagate


def _discard_output() -> None:
    """Send standard output to the null device, or Python's last flush on exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
