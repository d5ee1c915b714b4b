"""CPU time of `fairseq-generate` on one thread, beside stock fairseq on the same weights.

Both checkpoints are rebuilt from a model folder. Stock fairseq gets the request baked into its weights, so
both must print the same translations. The search is what fairseq times in its line "Translated …".
"""

import argparse
import re
import resource
import sys
import tempfile
from pathlib import Path

import torch

import fairseq_control.plugin  # noqa: F401

# isort: split
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from omegaconf import OmegaConf

from benchmarks.peers import REQUEST, sample
from benchmarks.process import CONTROL, PLUGIN, measure
from data_prep.common.text import read_lines, write_lines
from fairseq_control.engines.cpu.kernels.calling import load_kernels
from fairseq_control.store.bake import bake
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_model import torch_model

# fairseq-generate with CPU time as its clock. Stock fairseq needs `patches.compat` to load a checkpoint.
GENERATE = """import time
time.perf_counter = time.process_time
from fairseq_cli.generate import cli_main
import fairseq_control.{}
cli_main()"""


def write_checkpoints(model: Path, stock: Path, controlled: Path) -> None:
    """Write both as `fairseq-train` would. The older form that `bake` writes takes longer to load."""
    bake(model, REQUEST[1], stock, False)
    state, stored = torch.load(stock), StoredModel.open(model)
    args = state.pop("args")

    def save(path: Path) -> None:
        cfg = OmegaConf.to_container(convert_namespace_to_omegaconf(args), resolve=True, enum_to_str=True)
        torch.save(state | {"cfg": cfg}, path)

    save(stock)
    vars(args).update(stored.config.architecture, arch="additive_transformer", dials=stored.dials.to_json())
    state["model"] = torch_model(stored).state_dict()
    save(controlled)


def write_data(model: Path, text: Path, count: int, work: Path) -> Path:
    for lang, lines in zip(("en", "de"), zip(*sample(text, count), strict=True), strict=True):
        write_lines(work / f"text.{lang}", lines)
    flags = [
        "--train",
        work / "text",
        "--valid",
        work / "text",
        "--attributes",
        "length",
        "--out",
        work / "data",
    ]
    subwords = ["--subword-model", model / "sentencepiece.model"]
    measure([*CONTROL, "prepare", "-s", "en", "-t", "de", *flags, *subwords], work / "output")
    return work / "data"


def generate(module: str, flags: list, output: Path) -> tuple[float, float, dict[str, str]]:
    """The CPU seconds of the search and of the whole process, and the translations."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    measure(
        ["env", "OMP_NUM_THREADS=1", sys.executable, "-c", GENERATE.format(module), *flags, "--cpu"], output
    )
    whole = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    lines = [*read_lines(output), *read_lines(output.with_suffix(".log"))]
    ((count, rate),) = re.findall(r"Translated (\S+) sentences .*\((\S+) sentences/s", "\n".join(lines))
    found = {line.split("\t")[0]: line.split("\t")[2] for line in lines if line.startswith("H-")}
    return int(count.replace(",", "")) / float(rate), whole, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to fairseq-generate.")
    parser.add_argument("model", type=Path, help="the model that tatoeba.sh made, for English to German")
    parser.add_argument("text", type=Path, metavar="PREFIX")
    parser.add_argument("--lines", type=int, default=500)
    args, flags = parser.parse_known_args()
    load_kernels()  # the first start on a machine compiles them

    with tempfile.TemporaryDirectory() as name:
        work, model = Path(name), args.model.resolve()
        write_checkpoints(model, work / "stock.pt", work / "controlled.pt")
        shared = [write_data(model, args.text, args.lines, work), "--gen-subset", "valid", *flags]
        *stock, expected = generate("patches.compat", [*shared, "--path", work / "stock.pt"], work / "output")
        controlled = [*shared, "--path", work / "controlled.pt", *PLUGIN, *REQUEST]
        *ours, found = generate("plugin", controlled, work / "output")
    print(f"{'CPU seconds':<15}{'stock':>8}{'plugin':>8}{'speed':>8}")
    for part, theirs, own in zip(("search", "whole process"), stock, ours, strict=True):
        print(f"{part:<15}{theirs:>8.2f}{own:>8.2f}{theirs / own:>8.2f}")
    print(f"{len(found.items() & expected.items())} of {len(expected)} translations are the same")


if __name__ == "__main__":
    main()
