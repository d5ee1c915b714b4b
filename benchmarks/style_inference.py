"""The time of an update with style inference, beside a plain one, through `fairseq-train`.

The model has 3+3 layers of 256. The first updates are left out.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.process import PLUGIN, measure
from benchmarks.training import WARM_UP, tokens_a_second

SHARED = """--arch additive_transformer_small --attrs formality --optimizer adam --lr 1e-4 --max-tokens 4096
    --transfer-share 0.1 --disable-validation --log-format json --log-interval 1"""
CRITERIA = ["controlled_cross_entropy", "online_style_inference"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder prepared with --style-train")
    parser.add_argument("--updates", type=int, default=25, help="timed updates of each system")
    parser.add_argument("--mask-rate", default="0.2", help="masked sentences are not scored")
    args = parser.parse_args()

    print(f"{'method':<13}{'criterion':<26}{'tokens/s':>9}{'time':>7}{'peak MB':>9}")
    for method in ("tag_src_tgt", "add"):
        with tempfile.TemporaryDirectory() as name:
            log, speeds = Path(name) / "output", []
            command = ["fairseq-train", args.data.resolve(), *PLUGIN, *SHARED.split(), "--save-dir", name]
            command += ["--control-method", method, "--attr-mask-rate", args.mask_rate]
            command += ["--max-update", WARM_UP + args.updates]
            for criterion in CRITERIA:
                # Inference needs a checkpoint to start from, and finds the plain run's.
                start = (
                    ["--reset-optimizer", "--reset-dataloader", "--reset-meters", "--no-save"]
                    if speeds
                    else []
                )
                _, peak = measure([*command, "--criterion", criterion, *start], log)
                speeds.append(tokens_a_second(log))
                cost = speeds[0] / speeds[-1]
                print(f"{method:<13}{criterion:<26}{speeds[-1]:>9.0f}{cost:>6.2f}x{peak:>9.0f}")


if __name__ == "__main__":
    main()
