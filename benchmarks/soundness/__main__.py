"""How often a translation that was rephrased to fit a budget is still sound.

A folder holds model-written English text. With models, this translates the text under each limit into
outputs.tsv, and writes the blind sheet labels.tsv. Once every row of the sheet has a label, it prints the
table. `tuning` is for making choices, and `held_out` for reporting.
"""

import argparse
from pathlib import Path

from benchmarks.soundness.outputs import read_outputs, translate, write_outputs
from benchmarks.soundness.sheet import LABELS, read_sheet, write_sheet
from benchmarks.soundness.table import table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="such as benchmarks/soundness/tuning")
    parser.add_argument("models", nargs="*", metavar="MODEL", help="English to German")
    args = parser.parse_args()
    outputs_file, sheet = args.folder / "outputs.tsv", args.folder / "labels.tsv"
    if args.models:
        outputs = [output for model in args.models for output in translate(model, args.folder)]
        write_outputs(outputs_file, outputs)
        write_sheet(sheet, outputs)
    labels = read_sheet(sheet)
    if missing := sum(not label for label in labels.values()):
        print(
            f"{sheet}: begin each of the {missing} open rows with one of {', '.join(LABELS)}, and run again"
        )
    else:
        print("\n".join(table(read_outputs(outputs_file), labels)))


if __name__ == "__main__":
    main()
