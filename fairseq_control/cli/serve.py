"""Serve models over HTTP."""

import argparse

from fairseq_control.cli.arguments import positive_int, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs="+", metavar="MODEL")
    add("--port", type=whole_number, default=8000, metavar="N")
    add("--threads", type=positive_int, metavar="N", help="default: all cores")


def run(args: argparse.Namespace) -> None:
    from pathlib import Path
    from typing import cast

    import uvicorn

    from fairseq_control.serve.app import create_app
    from fairseq_control.serve.models import Model

    models = {Path(x).name: cast(Model, Model.load(x, threads=args.threads)) for x in args.models}
    uvicorn.run(create_app(models), host="127.0.0.1", port=args.port, access_log=False)
