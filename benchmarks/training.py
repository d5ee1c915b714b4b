"""Target tokens a second through `fairseq-train`: stock fairseq beside the plugin, with the same flags.

The model has 3+3 layers of 256, dropout 0.1 and tied embeddings. The first updates are left out.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.process import PLUGIN, measure

WARM_UP = 3
SHARED = """--encoder-layers 3 --decoder-layers 3 --encoder-embed-dim 256 --encoder-ffn-embed-dim 1024
    --encoder-attention-heads 4 --decoder-attention-heads 4 --encoder-normalize-before
    --decoder-normalize-before --share-all-embeddings --dropout 0.1 --label-smoothing 0.1 --optimizer adam
    --lr 5e-4 --max-tokens 4096 --disable-validation --no-save --log-format json --log-interval 1"""
OURS = [*PLUGIN, "--arch", "additive_transformer", "--criterion", "controlled_cross_entropy"]
SYSTEMS = {
    "stock": ["--arch", "transformer", "--criterion", "label_smoothed_cross_entropy"],
    "plugin": OURS,
    "plugin, muon": [*OURS, "--optimizer", "muon"],
}


def tokens_a_second(log: Path) -> float:
    lines = [line for line in log.read_text("utf-8").splitlines() if "| train_inner |" in line]
    updates = [json.loads(line[line.index("{") :]) for line in lines[WARM_UP:]]
    tokens, speeds = ([float(update[key]) for update in updates] for key in ("wpb", "wps"))
    return statistics.harmonic_mean(speeds, tokens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a prepared folder with a joint dictionary")
    parser.add_argument("--updates", type=int, default=20, help="timed updates of each system")
    args = parser.parse_args()

    print(f"{'system':<14}{'tokens/s':>9}{'speed':>8}{'peak MB':>9}")
    speeds = {}
    with tempfile.TemporaryDirectory() as name:
        log = Path(name) / "output"
        for system, flags in SYSTEMS.items():
            command = ["fairseq-train", args.data.resolve(), *SHARED.split(), *flags, "--save-dir", name]
            _, peak = measure([*command, "--max-update", WARM_UP + args.updates], log)
            speeds[system] = tokens_a_second(log)
            print(f"{system:<14}{speeds[system]:>9.0f}{speeds[system] / speeds['stock']:>7.2f}x{peak:>9.0f}")


if __name__ == "__main__":
    main()
