"""Target tokens a second through `fairseq-train`, for each method and criterion, beside stock fairseq.

The Transformer has 3+3 layers of 256, dropout 0.1 and tied embeddings. The first updates are left out.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.process import PLUGIN, measure
from data_prep.common.manifest import REWRITES, Manifest
from fairseq_control.engines.cpu.loading import METHODS

WARM_UP = 3
SHAPE = """--encoder-layers 3 --decoder-layers 3 --encoder-embed-dim 256 --encoder-ffn-embed-dim 1024
    --encoder-attention-heads 4 --decoder-attention-heads 4 --encoder-normalize-before
    --decoder-normalize-before --share-all-embeddings"""
SHARED = """--dropout 0.1 --label-smoothing 0.1 --optimizer adam --lr 1e-4 --max-tokens 4096
    --disable-validation --log-format json --log-interval 1 --reset-optimizer
    --reset-dataloader --reset-meters"""
OURS = [*PLUGIN, "--criterion", "controlled_cross_entropy"]
TRANSFORMER = [*OURS, "--arch", "additive_transformer", *SHAPE.split()]


def tokens_a_second(log: Path) -> float:
    lines = [line for line in log.read_text("utf-8").splitlines() if "| train_inner |" in line]
    updates = [json.loads(line[line.index("{") :]) for line in lines[WARM_UP:]]
    tokens, speeds = ([float(update[key]) for update in updates] for key in ("wpb", "wps"))
    return statistics.harmonic_mean(speeds, tokens)


def systems(has_styles: bool, work: Path) -> dict[str, list]:
    """The flags of each system. The inference criteria resume the checkpoint that the plain loss left."""
    found = {
        "stock": ["--arch", "transformer", *SHAPE.split(), "--criterion", "label_smoothed_cross_entropy"],
        **{x: [*TRANSFORMER, "--control-method", x] for x in METHODS},
        "add, muon": [*TRANSFORMER, "--optimizer", "muon"],
        "lstm": [*OURS, "--arch", "tag_lstm", "--encoder-embed-dim", 256],
    }
    found = {name: [*flags, "--save-dir", work / "none", "--no-save"] for name, flags in found.items()}
    if not has_styles:
        return found
    styled: dict[str, list] = {}
    for method, criteria in [("tag_src_tgt", ["style", "target"]), ("add", ["style"])]:
        flags = [*TRANSFORMER, "--control-method", method, "--attrs", "formality", "--transfer-share", 0.1]
        styled[f"styles, {method}"] = flags = [*flags, "--save-dir", work / method]
        for name in (f"online_{x}_inference" for x in criteria):
            styled[f"{name}, {method}"] = [*flags, "--criterion", name, "--no-save"]
    return styled


def report(data: Path, updates: int, only: list[str]) -> None:
    print(f"{'system':<40}{'tokens/s':>9}{'speed':>8}{'peak MB':>9}")
    speeds = []
    with tempfile.TemporaryDirectory() as name:
        log = Path(name) / "output"
        for system, flags in systems(REWRITES in Manifest.load(data).splits, Path(name)).items():
            if not only or system in only:
                command = [
                    "fairseq-train",
                    data.resolve(),
                    *SHARED.split(),
                    *flags,
                    "--max-update",
                    WARM_UP + updates,
                ]
                _, peak = measure(command, log)
                speeds.append(tokens_a_second(log))
                print(
                    f"{system:<40}{speeds[-1]:>9.0f}{speeds[-1] / speeds[0]:>7.2f}x{peak:>9.0f}", flush=True
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="with a joint dictionary; if it has rewrites, the criteria are timed"
    )
    parser.add_argument("--updates", type=int, default=15, help="timed updates of each system")
    parser.add_argument("--only", nargs="+", default=[], metavar="SYSTEM")
    args = parser.parse_args()
    report(args.data, args.updates, args.only)
