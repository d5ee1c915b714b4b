"""Whole-process time and memory of each interface, at beam 4, and how many lines equal the exact search's."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.process import CONTROL, PLUGIN, measure
from data_prep.text import read_lines

REQUEST = "politeness=polite,length=1.0"
PYTHON_API = f"""import sys
from fairseq_control import Translator
texts = open(sys.argv[2], encoding="utf-8").read().rstrip("\\n").split("\\n")
print(*Translator.load(sys.argv[1]).translate(texts, {REQUEST!r}, beam=4), sep="\\n")"""


def translations(output: Path, command: str) -> list[str]:
    if not command.startswith("fairseq-"):
        return list(read_lines(output))
    rows = [line.split("\t") for line in read_lines(output) if line.startswith("D-")]
    return [row[2] for row in sorted(rows, key=lambda row: int(row[0][2:]))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder that tatoeba.sh left")
    parser.add_argument("source", type=Path, help="the source text of its test set")
    parser.add_argument("more", type=Path, nargs="*", help="other text, for translate alone")
    args = parser.parse_args()
    run, source = args.run.resolve(), args.source.resolve()
    search = ["--beam", 4, "--attr-weights", REQUEST]
    fairseq = [
        run / "data",
        *PLUGIN,
        "--path",
        run / "checkpoints/checkpoint_last.pt",
        *search,
        "--batch-size",
        128,
    ]
    translate = [*CONTROL, "translate", run / "model", *search]
    commands = {
        "translate --exact": [*translate, "--exact", source],
        "translate": [*translate, source],
        "Translator": [sys.executable, "-c", PYTHON_API, run / "model", source],
        "fairseq-generate": ["fairseq-generate", *fairseq],
        "fairseq-interactive": ["fairseq-interactive", *fairseq, "--input", source, "--buffer-size", 4000],
    }

    print(f"{'interface':<28}{'lines':>7}{'seconds':>9}{'peak MB':>9}{'same':>7}")
    with tempfile.TemporaryDirectory() as name:
        output, one_line = Path(name) / "output", Path(name) / "one line"
        one_line.write_text(next(read_lines(source)) + "\n", "utf-8")
        others = {f"translate, {path.name}": [*translate, path.resolve()] for path in (one_line, *args.more)}
        found = {}
        for interface, command in (commands | others).items():
            seconds, peak = measure(command, output)
            lines = found[interface] = translations(output, interface)
            same = sum(map(str.__eq__, lines, found["translate --exact"])) if interface in commands else ""
            print(f"{interface:<28}{len(lines):>7}{seconds:>9.1f}{peak:>9.0f}{same:>7}")


if __name__ == "__main__":
    main()
