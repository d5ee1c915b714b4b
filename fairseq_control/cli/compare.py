"""Have people compare two systems blindly, in style or in meaning.

`write` makes a spreadsheet for each rater. `read` takes them back, filled in, and prints JSON.
"""

import argparse
import json
import sys
from pathlib import Path

from fairseq_control.cli.arguments import positive_int

MEANING = "Which better keeps the meaning of the reference?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, dest="step", metavar="STEP")

    write = steps.add_parser("write", help="write STUDY/sheets/rater-N.csv and STUDY/key.json")
    add = write.add_argument
    add("system", type=Path, metavar="SYSTEM", help="the translations whose wins are counted")
    add("baseline", type=Path, metavar="BASELINE", help="the other system's")
    ask = write.add_mutually_exclusive_group(required=True).add_argument
    ask("--style", metavar="STYLE", help="ask which is more STYLE: the one that both were asked for")
    ask("--meaning", type=Path, metavar="REFERENCE", help="ask which better keeps the meaning of this text")
    add("--raters", type=positive_int, default=3, metavar="N", help="default: %(default)s")
    add(
        "--sample",
        type=positive_int,
        default=150,
        metavar="N",
        help="pairs on a sheet (default: %(default)s)",
    )
    add("--seed", type=int, default=1, metavar="N", help="default: %(default)s")
    add("--out", required=True, type=Path, metavar="STUDY", help="a folder that does not exist yet")

    add = steps.add_parser("read", help="count wins, ties and losses in the filled sheets").add_argument
    add("key", type=Path, metavar="STUDY", help="the folder that write made, or its key.json")
    add("sheets", type=Path, nargs="+", metavar="SHEET")
    add("--mace", action="store_true", help="also weigh the raters by competence; needs crowd-kit")


def run(args: argparse.Namespace) -> None:
    from fairseq_control.evaluation.human.compare import read_study, write_study
    from fairseq_control.evaluation.human.study import draw_study

    if args.step == "read":
        print(json.dumps(read_study(args.key, args.sheets, args.mace), indent=1, ensure_ascii=False))
        return
    question = MEANING if args.meaning else f"Which is more {args.style}?"
    study = draw_study(
        args.system, args.baseline, question, args.meaning, args.raters, args.sample, args.seed
    )
    write_study(study, args.system, args.baseline, args.out)
    print(
        f"wrote sheets of {len(study.items) // args.raters} pairs to {args.out / 'sheets'}; "
        f"{study.identical} identical pairs were left out",
        file=sys.stderr,
    )
