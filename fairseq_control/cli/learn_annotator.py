"""Learn a politeness annotator from contrastive lines.

The two files say the same, line by line, in the polite and in the informal register. A few hundred lines are
enough. Other commands take the result as --annotator politeness=FILE.
"""

import argparse
import sys
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines, side_by_side


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sides", nargs="+", metavar="REGISTER=FILE", help="polite=FILE informal=FILE; more pairs may follow")
    add("--out", required=True, type=Path, metavar="FILE", help="a .json file that does not exist yet")
    add("--lang", help="the lines' language; the annotator then refuses text that is declared as another")
    add("--seeds", type=Path, metavar="FILE", help="words and endings known to show a register, or none")
    add("--credit", default="", metavar="TEXT", help="the lines' source and licence, to be kept in the file")


def run(args: argparse.Namespace) -> None:
    from data_prep.politeness.learned.seeds import read_seeds
    from data_prep.politeness.learned.training import learn

    files = _files(args.sides)
    if args.out.exists():
        raise InputError(f"{args.out} already exists; remove it or choose another --out")
    seeds = read_seeds(args.seeds) if args.seeds else None
    pairs = (
        pair
        for polite, informal in files
        for pair in side_by_side(polite, _lines(polite), informal, _lines(informal))
    )
    learn(pairs, seeds, args.lang, args.credit).save(args.out)
    print(
        f"wrote {args.out}; give it to other commands as --annotator politeness={args.out}", file=sys.stderr
    )


def _lines(path: Path) -> list[str]:
    """The lines of a file, without blank ones at its end."""
    text = "\n".join(read_lines(path)).rstrip()
    return text.split("\n") if text else []


def _files(sides: list[str]) -> list[tuple[Path, Path]]:
    """Each polite file with its informal one."""
    files: dict[str, list[Path]] = {"polite": [], "informal": []}
    for side in sides:
        register, _, path = side.partition("=")
        if register.lower() not in files or not path:
            raise InputError(f"expected polite=FILE or informal=FILE; got {side!r}")
        files[register.lower()].append(Path(path).expanduser())
    if len(files["polite"]) != len(files["informal"]):
        raise InputError("give one informal=FILE for each polite=FILE")
    return list(zip(files["polite"], files["informal"], strict=True))
