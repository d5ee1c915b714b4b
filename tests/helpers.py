"""Helpers that run the product as its users do, and that measure what it wrote."""

import contextlib
import io
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np

from data_prep.toy import TIMES
from fairseq_control import cli

ROOT = Path(__file__).parents[1]
PLUGIN = ["--user-dir", ROOT / "fairseq_control", "--task", "controlled_translation"]
TINY = ["--encoder-layers", 1, "--decoder-layers", 2, "--dropout", 0]
TINY += ["--encoder-embed-dim", 64, "--encoder-ffn-embed-dim", 128]
TINY_LSTM = ["--encoder-embed-dim", 64, "--dropout", 0]
STYLE_TAGS = ["--control-method", "tag_src_tgt", "--attrs", "wording"]
# For comparing updates: Adam and Muon would hide a gradient of the wrong size.
SGD = [
    *("--optimizer", "sgd", "--lr", 0.1, "--lr-scheduler", "polynomial_decay", "--warmup-updates", 0),
    *("--total-num-update", 50, "--precision", "float32", "--attr-mask-rate", 0.5),
]


class Payload:
    """An object that creates the folder `path` if it is ever unpickled."""

    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def read(path):
    return Path(path).read_text("utf-8").removesuffix("\n").split("\n")


def write(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def control(*args):
    """`fairseq-control` in this process. Returns its output lines, or raises SystemExit."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        cli.main([str(arg) for arg in args])
    return output.getvalue().split("\n")[:-1]


def fairseq(command, *args):
    """`fairseq-COMMAND` in this process, which saves importing fairseq again. Returns its output lines."""
    from importlib import import_module

    from fairseq import checkpoint_utils

    import fairseq_control.plugin  # noqa: F401

    vars(checkpoint_utils.save_checkpoint).pop("best", None)  # fairseq keeps it on the function
    argv = [
        f"fairseq-{command}",
        *map(str, args),
        "--cpu",
        *["--num-workers", "0"] * (command != "preprocess"),
    ]
    with mock.patch.object(sys, "argv", argv), contextlib.redirect_stdout(io.StringIO()) as output:
        import_module(f"fairseq_cli.{command}").cli_main()
    return output.getvalue().split("\n")


def run(*command, **options):
    """A command in a process of its own, with this interpreter's scripts on PATH."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options["env"] = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT), **options.get("env", {})}
    return subprocess.run([str(part) for part in command], capture_output=True, encoding="utf-8", **options)


def prepare_pairs(corpus, out, *flags, train=("train",)):
    splits = ["--train", *(corpus / name for name in train), "--valid", corpus / "valid"]
    control("prepare", "-s", "en", "-t", "de", *splits, "--workers", 1, "--out", out, *flags)


def prepare_styles(corpus, folder, *flags):
    splits = [
        part
        for name in ("train", "valid", "test")
        for part in (f"--{name}", corpus / name, f"--style-{name}", corpus / name)
    ]
    styles = ["--styles", "plain,wordy", "--style-name", "wording", "--attributes", "length"]
    control("prepare", "-s", "en", "-t", "de", *splits, *styles, "--workers", 1, "--out", folder, *flags)


def train(data, folder, *flags, updates=2, arch="additive_transformer_small", validate=False):
    """Train a tiny model and return its checkpoint. Later flags win."""
    shape = TINY_LSTM if arch.endswith("lstm") else TINY
    fairseq(
        *("train", data, *PLUGIN, "--arch", arch, *shape, "--save-dir", folder, "--no-epoch-checkpoints"),
        *("--criterion", "controlled_cross_entropy", "--label-smoothing", 0.1, "--max-tokens", 1024),
        *("--optimizer", "muon", "--lr", 1e-2, "--lr-scheduler", "polynomial_decay", "--warmup-updates", 10),
        *("--total-num-update", max(updates, 50), "--max-update", updates, "--no-progress-bar"),
        *([] if validate else ["--disable-validation"]),
        *flags,
    )
    return Path(folder) / "checkpoint_last.pt"


def build(data, *flags, shape=TINY):
    """The task, model and criterion that `fairseq-train` would make, with the training data loaded."""
    from fairseq import options, tasks
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf

    import fairseq_control.plugin  # noqa: F401

    argv = [data, *PLUGIN, "--arch", "additive_transformer_small", *shape]
    argv += ["--criterion", "controlled_cross_entropy", "--label-smoothing", 0.1, *flags]
    args = options.parse_args_and_arch(options.get_training_parser(), [str(arg) for arg in argv])
    cfg = convert_namespace_to_omegaconf(args)
    task = tasks.setup_task(cfg.task)
    model = task.build_model(cfg.model)
    criterion = task.build_criterion(cfg.criterion)
    task.load_dataset("train")
    return task, model, criterion


def hypotheses(lines, kind="D"):
    """For each sentence in input order, the texts that fairseq printed."""
    found = {}
    for line in lines:
        if line.startswith(f"{kind}-"):
            label, *_, text = line.split("\t")
            found.setdefault(int(label[2:]), []).append(text)
    return [found[index] for index in sorted(found)]


def generate(data, checkpoint, *flags):
    """The best translation of each test sentence, by `fairseq-generate`."""
    return [best for best, *_ in hypotheses(fairseq("generate", data, *PLUGIN, "--path", checkpoint, *flags))]


def weights(checkpoint):
    """A checkpoint's tensors, without fairseq's `_float_tensor` buffers, which are never initialised."""
    from fairseq_control.patches.safe_loading import read_checkpoint

    return {name: value for name, value in read_checkpoint(checkpoint)["model"].items() if "._" not in name}


def wordy_share(lines):
    """The share of the toy corpus's German lines that use a long expression of time."""
    return np.mean([any(long.lower() in line.lower() for _, long in TIMES.values()) for line in lines])


def register_share(level, sources, outputs):
    """Of the toy corpus's sentences that address someone, the share translated at this politeness level.

    Their only pronoun is the subject, so it tells the level even where the annotator would abstain.
    """
    pronouns = {"polite": [["Sie"]], "informal": [["du"], ["Du"]]}[level]
    addressed = [output for source, output in zip(sources, outputs, strict=True) if source.startswith("You")]
    return np.mean([re.findall(r"\b(?:[Ss]ie|[Dd]u)\b", output) in pronouns for output in addressed])
