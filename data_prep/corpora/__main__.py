"""Download a corpus, or take a local copy, and write it as train, valid and test text."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.corpora.build import local_files, warn_of_other_editions, write_corpus
from data_prep.corpora.catalogue import CORPORA
from data_prep.corpora.download import download


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m data_prep.corpora", description=__doc__)
    parser.add_argument("corpus", choices=list(CORPORA))
    origin = parser.add_mutually_exclusive_group(required=True)
    origin.add_argument("--data", type=Path, metavar="DIR", help="a local copy, packed or unpacked")
    origin.add_argument("--downloads", type=Path, metavar="DIR", help="download what is not yet in here")
    parser.add_argument("--mirror", metavar="URL", help="download from URL/FILE")
    result = parser.add_mutually_exclusive_group(required=True)
    result.add_argument("--out", type=Path, metavar="DIR", help="a folder that does not exist yet")
    result.add_argument("--list", action="store_true", help="only print the files that --data provides")
    return parser


def run(args: argparse.Namespace) -> None:
    corpus = CORPORA[args.corpus]
    if args.list:
        if not args.data:
            raise InputError("--list needs --data")
        print(*(path for paths in local_files(corpus, args.data) for path in paths), sep="\n")
        return
    with new_folder(args.out) as folder:
        if args.data:
            files = local_files(corpus, args.data)
            warn_of_other_editions(corpus, files)
        else:
            files = [[download(archive, args.downloads, args.mirror)] for archive, _ in corpus.parts]
        counts = write_corpus(corpus, files, folder)
    print(", ".join(f"{split}: {count:,} pairs" for split, count in counts.items()), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> None:
    try:
        run(build_parser().parse_args(argv))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    # Leave by an exception, so that scratch folders are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    main()
