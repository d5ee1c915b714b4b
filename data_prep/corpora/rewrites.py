"""Write train, valid and test rewrites: from GYAFC, or from the contractions in a corpus's English."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.corpora import contractions, gyafc

SOURCES = {"gyafc": gyafc, "contractions": contractions}


def write_rewrites(lines: Iterable[tuple[str, str]], out: Path) -> None:
    with new_folder(out) as folder, ExitStack() as stack:
        outputs: dict[str, TextIO] = {}
        for name, line in lines:
            if name not in outputs:
                outputs[name] = stack.enter_context((folder / name).open("w", encoding="utf-8", newline="\n"))
            outputs[name].write(line + "\n")
        if empty := [split for split in contractions.SPLITS if f"{split}.formal" not in outputs]:
            raise InputError(f"found no rewrites for {', '.join(empty)}; give some with --style-data")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.corpora.rewrites", description=__doc__)
    parser.add_argument("source", choices=list(SOURCES))
    parser.add_argument("data", type=Path, metavar="DIR")
    result = parser.add_mutually_exclusive_group(required=True)
    result.add_argument("--out", type=Path, metavar="DIR", help="a folder that does not exist yet")
    result.add_argument("--list", action="store_true", help="only print the files that it reads")
    args = parser.parse_args(argv)
    try:
        if args.list:
            print(*SOURCES[args.source].files(args.data), sep="\n")
        else:
            write_rewrites(SOURCES[args.source].lines(args.data), args.out)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
