"""Serve models over HTTP: a page, our own endpoint, and DeepL's protocol."""

import argparse
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, cast

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines
from fairseq_control.cli.arguments import add_device_argument, positive_int, whole_number

if TYPE_CHECKING:
    from fairseq_control.serve.models import Models

KEY_VARIABLE = "FAIRSEQ_CONTROL_KEY"

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs="+", metavar="MODEL", help="any model that translate takes")
    add("-s", "--source-lang", metavar="LANG", help="for models that do not declare their languages")
    add("-t", "--target-lang", metavar="LANG", help="likewise")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="default: %(default)s; others need a key")
    add(
        "--port", type=whole_number, default=8000, metavar="N", help="default: %(default)s; 0 is any free one"
    )
    add("--key-file", type=Path, metavar="FILE", help=f"holds the clients' key (default: ${KEY_VARIABLE})")
    add("--glossaries", type=Path, metavar="DIR", help="where to keep them (default: your data folder)")
    add("--attr-weights", default="", metavar="REQUEST", help="for DeepL's and Apertium's clients")
    add(
        "--region",
        action="append",
        default=[],
        metavar="CODE",
        help="a target such as EN-US, which the model for its language is to answer; may be repeated",
    )
    add("--threads", type=positive_int, metavar="N", help="default: all cores")
    add_device_argument(parser)


def run(args: argparse.Namespace) -> None:
    from fairseq_control.serve.app import create_app
    from fairseq_control.serve.listening import address_of, new_server, open_socket, run_until_stopped
    from fairseq_control.serve.settings import Settings, default_glossary_folder

    key = "\n".join(read_lines(args.key_file)).strip() if args.key_file else os.environ.get(KEY_VARIABLE)
    folder = (args.glossaries or default_glossary_folder()).absolute()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--glossaries {folder} is not a folder; clients create glossaries in one")
    settings = Settings(key, folder, args.attr_weights, args.region)
    # Before the models load, so that a busy port is reported at once.
    with open_socket(args.host, args.port, has_key=key is not None) as listener:
        server = new_server(create_app(_load(args), settings))
        logger.info("glossaries are kept in %s", folder)
        logger.info("listening on %s%s", address_of(listener), ", with a key" if key else "")
        run_until_stopped(server, listener)


def _load(args: argparse.Namespace) -> "Models":
    from data_prep.common.hardware import keep_freed_memory
    from data_prep.languages import language
    from fairseq_control.serve.models import Model

    keep_freed_memory()
    models: dict[str, Model] = {}
    languages = {"source_lang": args.source_lang, "target_lang": args.target_lang}
    for path in args.models:
        if (name := Path(os.path.abspath(path)).name) in models:  # noqa: PTH100 (a link keeps its own name)
            raise InputError(f"two models are named {name}; rename one, or link to it under another name")
        model = cast(Model, Model.load(path, **languages, device=args.device, threads=args.threads))
        try:
            if args.attr_weights:
                model.parser.parse(args.attr_weights)
        except InputError as error:
            raise InputError(f"--attr-weights, for {name}: {error}") from error
        logger.info("%s: %s to %s", name, model.source_lang, model.target_lang)
        models[name] = model
    for code in args.region:
        if all(language(code).code != language(x.target_lang).code for x in models.values()):
            raise InputError(f"--region {code}: no model translates into this language")
    return models
