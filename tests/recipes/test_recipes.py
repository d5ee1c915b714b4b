"""The recipes: for real on miniature corpora, and on stand-ins where only the shell matters."""

import json
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import ROOT, TINY_LSTM, read, run, train, weights, write

from data_prep.common.manifest import Manifest, open_annotations
from data_prep.toy import VERBS
from fairseq_control.patches.safe_loading import read_checkpoint
from tests.data_prep.corpora.miniatures import (
    pack,
    tabbed,
    write_formality,
    write_gyafc,
    write_jesc,
    write_wmt17,
)

SHRINK = [
    *("--", "--encoder-layers", 1, "--decoder-layers", 2, "--encoder-embed-dim", 32),
    *("--encoder-ffn-embed-dim", 32, "--cpu"),
]
BRIEF = [
    *("--updates", 30, "--batch-tokens", 512, "--max-sentences", 4),
    *(*SHRINK, "--warmup-updates", 2, "--lr", 0.02),
]


def recipe(name, *args, **options):
    return run("bash", ROOT / "recipes" / f"{name}.sh", *args, **options)


def succeeded(result):
    assert result.returncode == 0, result.stderr
    return result.stderr


def refused(result, message):
    assert result.returncode == 1 and message in result.stderr, result.stderr


def updates_of(checkpoint):
    return checkpoint["optimizer_history"][-1]["num_updates"]


@pytest.fixture
def pairs(toy_corpus):
    return list(zip(read(toy_corpus / "train.en"), read(toy_corpus / "train.de"), strict=True))


def test_wmt17_in_miniature(tmp_path, pairs):
    write_wmt17(tmp_path / "my copy", pairs[:400], pairs[400:404], pairs[404:409], pairs[409:413])
    args = ["--data", "my copy", "--out", "my run", "--systems", "add2", *BRIEF]
    succeeded(recipe("wmt17", *args, cwd=tmp_path))
    system = tmp_path / "my run/systems/add2-1"
    best = read_checkpoint(system / "checkpoints/checkpoint_best.pt")
    assert best["cfg"]["checkpoint"]["best_checkpoint_metric"] == "bleu"
    assert len(read(system / "test.neutral.de")) == len(read(system / "test.oracle.de")) == 5
    results = (tmp_path / "my run/report/results.json").read_text("utf-8")
    assert "add2" in results and "subtitles" in results


def test_jesc_in_miniature(tmp_path):
    for module in ("sudachipy", "MeCab"):
        pytest.importorskip(module)
    people = {"i": "私", "he": "彼", "she": "彼女", "the teacher": "先生", "my mother": "母"}
    things = {"a book": "本", "a car": "車", "some fresh water": "水", "a flower": "花", "bread": "パン"}
    verbs = [("bought", "買った"), ("bought", "買いました"), ("saw", "見た"), ("saw", "見ました")]
    pairs = [
        (f"{who} {did} {what}.", f"{people[who]}は{things[what]}を{verb}。")
        for who, what, (did, verb) in product(people, things, verbs)
    ]
    data, out = write_jesc(tmp_path, pairs[8:], pairs[:4], pairs[4:8]), tmp_path / "run"
    succeeded(recipe("jesc", "--data", data, "--out", out, "--systems", "tag_pml", *BRIEF))
    assert len(json.loads((out / "data/manifest.json").read_bytes())["vocab_sizes"]) == 2
    assert len(read(out / "systems/tag_pml-1/test.oracle.ja")) == 4
    assert "ja-mecab" in (out / "report/results.json").read_text("utf-8")


def test_the_formality_paper_in_miniature(tmp_path, toy_corpus, pairs):
    """The toy's German stands for English, and its English for French."""
    pytest.importorskip("varikn")
    pairs = [pair[::-1] for pair in pairs]
    styles = list(zip(read(toy_corpus / "train.plain"), read(toy_corpus / "train.wordy"), strict=True))
    data = write_formality(tmp_path / "my copy", pairs[:400], pairs[400:404], pairs[404:409], pairs[409:413])
    args = ["--data", data, "--style-data", write_gyafc(tmp_path, styles[:100], styles[100:106])]
    args += ["--systems", "osi nmt_ds rewrite_tag_src_block", "--updates", 4, "--max-sentences", 4]
    succeeded(recipe("formality", *args, "--out", out := tmp_path / "my run", "--", *TINY_LSTM, "--cpu"))
    cfg = read_checkpoint(out / "checkpoints/checkpoint_best.pt")["cfg"]
    assert (cfg["criterion"]["_name"], cfg["optimization"]["lr"]) == ("online_style_inference", [1e-4])
    assert len(read(out / "systems/nmt_ds-1/test.formal.en")) == 5
    assert (out / "model/model.safetensors").exists()
    assert all(word in (out / "report/results.json").read_text("utf-8") for word in ("mslt", "osi", "pod"))
    assert "nrefs:4" in (out / "report-rewriting/results.json").read_text("utf-8")


def test_du_and_sie_in_miniature(tmp_path, toy_corpus, pairs):
    """The rewrites are named and mostly equal as a program's catalogues are, and have no test set."""
    rewrites = [[f"Heute {du} du es.", f"Heute {sie} Sie es."] for _, du, sie in VERBS.values()] * 3
    rewrites += [[german] * 2 for _, german in pairs[:40]]
    for split, lines in [("train", rewrites), ("valid", rewrites[20:28])]:
        for style, side in zip(("informal", "formal"), zip(*lines, strict=True), strict=True):
            write(tmp_path / f"{split}.{style}.de", side)
    args = [
        "--pair",
        "en-de",
        "--data",
        toy_corpus,
        "--style-data",
        tmp_path,
        "--out",
        out := tmp_path / "run",
    ]
    log = succeeded(recipe("style_inference", *args, *BRIEF[:4], "--max-sentences", 12, *BRIEF[6:]))
    assert "40 of 64 rewrites are the same" in log

    assert [x.name for x in Manifest.load(out / "data").attributes] == ["formality"]
    assert np.isnan(open_annotations(out / "data", "train")).all()
    assert read_checkpoint(out / "checkpoints/checkpoint_last.pt")["cfg"]["criterion"]["style_markers"]
    results = json.loads((out / "report/results.json").read_bytes())
    assert results["sets"]["test"]["references"]["with_register"] > 0
    assert results["transfer"]["prefix"].endswith("valid")
    header, *rows = read(out / "report/tables/style-test-registers.csv")
    assert "formal accuracy" in header and [row.split('"')[1] for row in rows] == ["multitask", "osi"]


def test_a_killed_run_ends_as_an_unbroken_one(tmp_path, toy_corpus):
    out = tmp_path / "run"
    flags = ["--save-interval-updates", 5, "--disable-validation", "--precision", "float32"]
    args = ["--data", toy_corpus, "--out", out, "--updates", 48, "--batch-tokens", 512, "--no-report"]
    args += [*SHRINK, *flags]
    last = out / "checkpoints/checkpoint_last.pt"
    with subprocess.Popen(
        ["bash", ROOT / "recipes/tatoeba.sh", *map(str, args)],
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        while not last.exists():
            assert process.poll() is None
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (out / "model").exists()
    last.write_bytes(last.read_bytes()[:1000])  # as a crash could leave it

    assert "data: done before" in succeeded(recipe("tatoeba", *args))
    assert (out / "model/model.safetensors").exists()
    schedule = ["--adam-betas", "(0.9,0.98)", "--weight-decay", 0.01, "--lr", 4e-3, "--warmup-updates", 3]
    whole = train(
        *(out / "data", tmp_path / "whole", *SHRINK[1:], *flags, *schedule),
        *("--total-num-update", 48, "--max-tokens", 512),
        updates=48,
    )
    torch.testing.assert_close(weights(last), weights(whole))

    # A kill between the last update and the marker must not cost one update more.
    (out / ".stages/checkpoints.done").unlink()
    assert "model: done before" in succeeded(recipe("tatoeba", *args))
    assert updates_of(read_checkpoint(last)) == 48


def test_a_resume_notices_an_early_stop_and_other_workers(toy_data, tmp_path):
    progress = runpy.run_path(str(ROOT / "recipes/lib/checkpoints.py"))["progress"]
    assert progress(tmp_path, 1, 1024) == "unfinished"
    state = read_checkpoint(train(toy_data, tmp_path, "--patience", 2, "--validate-interval-updates", 10))
    state["cfg"]["optimization"]["max_update"] = 100

    def save(name, updates):
        state["optimizer_history"][-1]["num_updates"] = updates
        torch.save(state, tmp_path / f"checkpoint_{name}.pt")

    save("best", 10)
    save("last", 20)
    assert (progress(tmp_path, 1, 1024), progress(tmp_path, 2, 512)) == ("unfinished", "regrouped")
    save("last", 30)
    assert progress(tmp_path, 1, 1024) == "finished"


def test_every_system_trains(toy_data, tmp_path):
    script = """
        source recipes/lib/paper.sh
        size=_small decoder_layers=2 schedule=
        describe_system "$1"
        echo "${system_flags[*]}"
    """
    names = "base tag_mpl tag_mask tag_inv add add2_discrete prefix finetuned finetuned_reset finetuned_all"
    for name in names.split():
        flags = run("bash", "-euc", script, "test", name, cwd=ROOT).stdout.split()
        if name.startswith("finetuned"):
            flags += ["--pretrained-checkpoint", tmp_path / "base/checkpoint_last.pt"]
        checkpoint = read_checkpoint(train(toy_data, tmp_path / name, *flags, updates=1))
        dials = json.loads(checkpoint["cfg"]["model"].dials)
        assert bool(dials["continuous"]) == (not name.startswith(("base", "tag", "add2_discrete")))
        if name == "tag_mpl":
            assert [entry["name"] for entry in dials["attributes"]] == [
                "monotonicity",
                "politeness",
                "length",
            ]


# Logs its call, and leaves what the real program would.
STAND_IN = r"""#!/usr/bin/env bash
[[ $1 != -c ]] || { [[ $2 != *device_count* ]] || echo "$GPUS"; exit; }
[[ $2 != data_prep.corpora* ]] || exec "$REAL_PYTHON" "$@"
[[ $1 != *checkpoints.py ]] || { [[ $2 == updates ]] && echo 150000 || echo unfinished; exit; }
echo "${0##*/} $* threads=${OMP_NUM_THREADS:-} gpus=${CUDA_VISIBLE_DEVICES:-}" >>"$CALLS"
[[ $* != *"$FAIL_ON"* ]] || exit 3
[[ $* != *"$HANG_ON"* ]] || { echo $$ >>"$CALLS.pids"; exec sleep 60; }
while (($#)); do
  if [[ $1 == --out || $1 == --save-dir ]]; then
    mkdir "$2"
    echo $$ | tee "$2"/{manifest.json,checkpoint_last.pt,checkpoint_best.pt}
  fi
  shift
done
"""


class Dry:
    """Runs a recipe on stand-ins, and keeps the calls that the latest run made."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "calls"
        for name in ("bin", "text"):
            (folder / name).mkdir()
        for name in ("python", "fairseq-train", "srun", "nvidia-smi"):
            write(folder / "bin" / name, [STAND_IN]).chmod(0o755)
        for split, lang in product(("train", "valid", "test"), ("en", "de", "ja", "fr")):
            write(folder / "text" / f"{split}.{lang}", [f"It's a {split}."])
        self.env = {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "CALLS": str(self.log),
            "REAL_PYTHON": sys.executable,
            "FAIRSEQ_CONTROL_ENV": "",
            "CUDA_VISIBLE_DEVICES": "",
            "OMP_NUM_THREADS": "4",
            "GPUS": "0",
            "FAIL_ON": "no such call",
            "HANG_ON": "no such call",
        }

    def __call__(self, name, *args, data=("--data", "text"), **env):
        self.log.write_text("")
        return recipe(name, *data, "--out", "run", *args, cwd=self.folder, env=self.env | env)

    def calls(self, word=""):
        return [call for call in self.log.read_text().splitlines() if word in call]


@pytest.fixture
def dry(tmp_path):
    return Dry(tmp_path)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tatoeba --lang xx", "de, fr or ja"),
        ("tatoeba --systems add", "unknown option --systems"),
        ("tatoeba --updates", "needs a value"),
        ("tatoeba --updates=0", "whole number"),
        ("tatoeba --seed 1x", "whole number"),
        ("tatoeba --data absent", "does not exist"),
        ("tatoeba --out a:b", "colon"),
        ("tatoeba --out text/train.en", "not a folder"),
        ("tatoeba --out-of-domain news", "news.en"),
        ("tatoeba --workers 64", "at least 256 tokens"),
        ("tatoeba --launcher slurm", "inside sbatch"),
        ("tatoeba -- --max-tokens 9", "use --batch-tokens"),
        ("replication --systems add3", "unknown system"),
        ("replication --seeds 1,1", "given twice"),
        ("jesc --systems tag_inv_continuous", "has no vectors"),
        ("wmt17 --seeds one", "whole number"),
        ("formality", "--style-data is required"),
        ("style_inference --style-data absent", "not a folder"),
        ("style_inference --systems add", "unknown system"),
        ("style_inference --pair de-en", "fr-en or en-de"),
        ("style_inference --pair en-de", "needs --style-data"),
        ("style_inference --pair en-de --style-data text", "train.informal.de exists"),
    ],
)
def test_bad_options_are_refused_before_any_work(dry, command, message):
    refused(dry(*command.split(), SLURM_JOB_ID=""), message)
    assert not dry.calls() and not (dry.folder / "run").exists()


@pytest.mark.parametrize("name", ["tatoeba", "replication", "wmt17", "jesc", "style_inference", "formality"])
def test_help(name):
    assert recipe(name, "--help").stdout.startswith(f"usage: bash recipes/{name}.sh")


def test_stale_work_is_never_reused(dry):
    succeeded(dry("tatoeba"))
    assert len(dry.calls()) == 4
    refused(dry("tatoeba", "--seed", 2), "checkpoints was made with other settings")
    refused(dry("tatoeba", "--", "--lr", 1), "checkpoints was made with other settings")

    succeeded(dry("tatoeba", "--max-sentences", 5))
    assert dry.calls() == dry.calls("evaluate") != []

    shutil.rmtree(dry.folder / "run/checkpoints")
    succeeded(dry("tatoeba", "--max-sentences", 5))
    assert len(dry.calls()) == 3

    write(dry.folder / "text/train.de", ["other"])
    refused(dry("tatoeba"), "data was made with other settings or from other input")
    shutil.rmtree(dry.folder / "run/data")
    refused(dry("tatoeba"), "checkpoints was made with other settings or from other input")


def test_finished_work_survives_a_move_or_a_lost_marker(dry):
    succeeded(dry("tatoeba"))
    for name in ("run", "text"):
        (dry.folder / name).rename(dry.folder / f"moved {name}")
    args = ["--out", "moved run/", "--data", "./moved text", "--workers", 2]
    succeeded(dry("tatoeba", *args))
    assert not dry.calls()
    (dry.folder / "moved run/.stages/report.done").unlink()
    succeeded(dry("tatoeba", *args))
    assert len(dry.calls()) == 1


def test_other_peoples_folders_are_left_alone(dry):
    (dry.folder / "run/model").mkdir(parents=True)
    mine = write(dry.folder / "run/model/notes", ["mine"])
    refused(dry("tatoeba"), "not made by this recipe")
    assert mine.exists()


def test_japanese_from_the_download(dry):
    pack(dry.folder / "site/jpn-eng.zip", {"jpn.txt": tabbed((f"No. {n}", f"{n}番") for n in range(1000))})
    succeeded(dry("tatoeba", "--lang", "ja", data=("--mirror", (dry.folder / "site").as_uri())))
    assert (dry.folder / "run/corpus/test.ja").exists()
    assert dry.calls("--separate-vocabularies") and dry.calls("--max-update 600")


def test_a_longer_list_trains_only_what_is_new(dry):
    assert "add-1 failed" in dry("replication", "--jobs", 2, FAIL_ON="/add-1/").stderr
    assert not dry.calls("evaluate")
    succeeded(dry("replication", "--jobs", 2))
    assert len(dry.calls("fairseq-train")) == len(dry.calls("threads=2 ")) / 2 == 3
    assert len(dry.calls("--max-update 200 ")) == 2

    succeeded(dry("replication", "--systems", "add2 finetuned", "--seeds", "1 2"))
    assert len(dry.calls("fairseq-train")) == len(dry.calls("--seed 2")) == 3
    (report,) = dry.calls("evaluate")
    names = [word.partition("=")[0] for word in report.split() if word.endswith("/model")]
    assert names == ["base", "base", "add2", "add2", "finetuned", "finetuned"]


def test_a_recipe_for_gpus_does_not_fall_back_to_cpus(dry):
    refused(dry("wmt17"), "needs a GPU, and torch finds none")
    write(dry.folder / "bin/nvidia-smi", ["#!/bin/sh", "echo 'GPU 0: Mock (UUID: GPU-0)'"])
    refused(dry("wmt17", CUDA_VISIBLE_DEVICES="0"), "cannot use this machine's GPU")
    assert not dry.calls()


def test_fine_tuning_gets_a_fifth_of_what_base_needed(dry):
    succeeded(dry("wmt17", "--systems", "finetuned_reset", GPUS="1"))
    (call,) = dry.calls("--reinit-layers")
    assert "--max-update 30000 " in call and "base-1/checkpoints/checkpoint_best.pt" in call


def test_style_inference_trains_what_it_needs_and_then_the_rest_at_equal_budgets(dry):
    succeeded(dry("style_inference", "--updates", 100))
    assert read(dry.folder / "run/rewrites/train.formal") == ["It is a train."]
    start, tuning = dry.calls("fairseq-train")
    assert (
        "--max-update 100 " in start and "--max-update 50 " in tuning and "online_style_inference" in tuning
    )
    assert (dry.folder / "run/checkpoints/checkpoint_last.pt").exists()

    (dry.folder / "run/data/sentencepiece.model").touch()
    succeeded(dry("style_inference", "--updates", 100, "--systems", "all"))
    assert len(dry.calls("--ds-tag")) == 1
    assert len(dry.calls("--max-update 150 ")) == len(dry.calls("--finetune-from-model")) == 3
    assert len(dry.calls("--train-subset transfer_train")) == 4
    assert "evaluate multitask_longer=" in dry.calls("evaluate")[0]
    assert "--compare rewrite_tag_src rewrite_tag_src_tgt" in dry.calls("evaluate")[1]


@pytest.mark.parametrize(("pair", "default"), [("fr-en", []), ("en-de", ["osi_add"])])
def test_a_suffix_or_else_the_pair_chooses_the_rule_for_labels(dry, pair, default):
    for split, style in product(("train", "valid"), ("informal", "formal")):
        write(dry.folder / f"text/{split}.{style}", [style])
    systems = "--systems", "osi_add osi_paper osi_markers"
    succeeded(dry("style_inference", "--pair", pair, "--style-data", "text", *systems))
    assert len(dry.calls("online_style_inference")) == 3
    names = [re.search(r"--save-dir \S*/(\w+)-1/", call)[1] for call in dry.calls("--style-markers")]
    assert names == [*default, "osi_markers"]


def test_a_signal_ends_all_jobs(dry):
    pids = dry.log.with_suffix(".pids")
    pids.touch()
    command = ["bash", ROOT / "recipes/replication.sh", "--data", "text", "--out", "run", "--jobs", "2"]
    with subprocess.Popen(
        command, cwd=dry.folder, env=os.environ | dry.env | {"HANG_ON": "--arch"}
    ) as process:
        while len(read(pids)) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        process.terminate()
    for pid in read(pids):
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)


@pytest.mark.parametrize(
    ("options", "gpus", "start", "layout"),
    [
        ("", 0, "fairseq-train", (1, 8192, 8)),
        ("--workers 2", 0, "python -m torch.distributed.run", (2, 8192, 4)),
        ("", 3, "fairseq-train", (3, 7281, 3)),
        ("--device-tokens 3000", 8, "fairseq-train", (8, 2730, 3)),
        ("--launcher torchrun", 4, "python -m torch.distributed.run", (4, 8192, 2)),
        ("--launcher slurm", 8, "srun --nodes 2", (16, 4096, 1)),
    ],
)
def test_an_update_has_one_size_for_any_number_of_workers(dry, options, gpus, start, layout):
    slurm = {"SLURM_JOB_ID": "7", "SLURM_NNODES": "2"}
    succeeded(dry("tatoeba", "--batch-tokens", 65536, *options.split(), GPUS=str(gpus), **slurm))
    (call,) = dry.calls("--arch")
    assert call.startswith(start)
    assert "--distributed-world-size {} --max-tokens {} --update-freq {} ".format(*layout) in call
    assert ("gloo" in call) == (options == "--workers 2")


def test_jobs_divide_the_gpus(dry):
    succeeded(dry("replication", "--jobs", 2, GPUS="4", CUDA_VISIBLE_DEVICES="4,5,6,7"))
    assert {call.rpartition("gpus=")[2] for call in dry.calls("--arch")} <= {"4,5", "6,7"}
    refused(dry("replication", "--jobs", 2, "--workers", 3, GPUS="4"), "more than the 4 GPU")
