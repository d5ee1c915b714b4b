"""Kills, full disks, closed pipes, bad checkpoints, stale stages and threads."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import pytest
import torch
from helpers import PLUGIN, ROOT, Payload, control, fairseq, read, run, train, write

from data_prep.common.files import new_folder
from fairseq_control import InputError, Translator
from fairseq_control.engines.cpu import loading
from fairseq_control.patches.safe_loading import read_checkpoint

PATIENCE = 300  # seconds, so that a process that stalls fails its test instead of hanging it
MAIN = "from fairseq_control import cli; cli.main()"
STALL = "def stall(*args):\n    os.write(1, b'ready\\n')\n    time.sleep(600)"


@contextmanager
def started(code, *args, stdout=subprocess.PIPE):
    """Python with buffered output, as users have it. None of its processes outlives the block."""
    start = "import os, signal, time\nsignal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen(
        [sys.executable, "-c", f"{start}\n{STALL}\n{code}", *map(str, args)],
        cwd=ROOT,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def last_words(process):
    """Its standard error, once it and all its children have ended."""
    return process.communicate(timeout=PATIENCE)[1]


def preparing(corpus, out, *flags):
    splits = ["--train", corpus / "train", "--valid", corpus / "valid"]
    return ["prepare", "-s", "en", "-t", "de", *splits, "--attributes", "length", "--out", out, *flags]


def test_a_rerun_removes_what_a_kill_left_but_not_work_in_progress(tmp_path):
    code = "from data_prep.common.files import *\nimport sys\nwith new_folder(Path(sys.argv[1])): stall()"
    with started(code, tmp_path / "out") as process:
        process.stdout.readline()
        (scratch,) = tmp_path.iterdir()
        with pytest.raises(KeyboardInterrupt), new_folder(tmp_path / "out"):
            raise KeyboardInterrupt
        assert list(tmp_path.iterdir()) == [scratch]
    with new_folder(tmp_path / "out"):
        pass
    assert list(tmp_path.iterdir()) == [tmp_path / "out"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["int", "term"])
def test_a_signal_while_subwords_are_learned_ends_prepare_quietly(toy_corpus, tmp_path, number):
    code = f"""
from data_prep.common.subwords import pieces
calls = iter(range(10**9))
pieces.normalise = lambda line: stall() if next(calls) == 100 else line
{MAIN}"""
    with started(code, *preparing(toy_corpus, tmp_path / "data")) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert (last_words(process), process.returncode) == ("", 128 + number)
    assert not list(tmp_path.iterdir())


def test_prepare_ends_when_a_worker_is_killed(toy_corpus, toy_data, tmp_path):
    """As the kernel does when memory runs out."""
    code = f"""
from data_prep.prepare import encoding
def busy(*args):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
encoding._encode, encoding.CHUNK_LINES = busy, 2000
{MAIN}"""
    flags = ["--subword-model", toy_data / "sentencepiece.model", "--workers", 2]
    with started(code, *preparing(toy_corpus, tmp_path / "data", *flags)) as process:
        workers = [int(process.stdout.readline()) for _ in range(2)]
        os.kill(workers[0], signal.SIGKILL)
        assert last_words(process).startswith("fairseq-control: error:")
    assert not list(tmp_path.iterdir())


def test_ds_tags_workers_end_with_their_parent():
    code = """
import numpy
from data_prep.prepare import ds_tag
ds_tag._entropies = stall
ds_tag.ds_tags(None, numpy.zeros(1), [])"""
    with started(code) as process:
        process.stdout.readline()
        process.kill()
        last_words(process)


def test_a_kill_while_a_checkpoint_is_copied_spares_the_last_one(toy_data, tmp_path):
    def cut_short(source, target):
        Path(target).write_bytes(Path(source).read_bytes()[:1000])
        raise KeyboardInterrupt

    last = train(toy_data, tmp_path, "--save-interval-updates", 1, updates=1)
    with mock.patch.object(shutil, "copyfile", cut_short), pytest.raises(KeyboardInterrupt):
        train(toy_data, tmp_path, "--save-interval-updates", 1, updates=2)
    read_checkpoint(last)


@contextmanager
def disk_full_after(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with mock.patch.object(sys, "dont_write_bytecode", True):  # Python would keep a .pyc that is cut short
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("command", ["prepare", "export", "bake"])
def test_a_full_disk_is_named_and_nothing_is_left(toy_corpus, toy_checkpoint, toy_model, tmp_path, command):
    args = {
        "prepare": preparing(toy_corpus, tmp_path / "data", "--workers", 1),
        "export": ["export", toy_checkpoint, "--out", tmp_path / "model"],
        "bake": ["bake", toy_model, "--out", tmp_path / "plain.pt"],
    }
    with pytest.raises(SystemExit, match="File too large"), disk_full_after(100_000):
        control(*args[command])
    assert not list(tmp_path.iterdir())


def test_a_full_disk_in_training_is_named_and_spares_the_checkpoint(toy_data, tmp_path):
    last = train(toy_data, tmp_path, updates=1)
    before = last.read_bytes()
    with pytest.raises(InputError, match="File too large"), disk_full_after(500_000):
        train(toy_data, tmp_path, updates=2)
    assert last.read_bytes() == before
    assert list(tmp_path.iterdir()) == [last]


def test_a_full_disk_under_the_output_is_one_line(toy_model, tmp_path):
    text = write(tmp_path / "text", ["We rent a boat."])
    with Path("/dev/full").open("w") as full, started(MAIN, "translate", toy_model, text, stdout=full) as job:
        (line,) = job.communicate()[1].splitlines()
    assert "cannot write standard output: No space left" in line and job.returncode == 1


@pytest.mark.parametrize("command", ["translate", "annotate", "align"])
def test_a_closed_pipe_is_quiet(toy_corpus, toy_model, command):
    english, german = toy_corpus / "test.en", toy_corpus / "test.de"
    args = {
        "translate": [toy_model, english],
        "annotate": ["characters", german, "--source", english],
        "align": [english, german, "--table", toy_model],
    }
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, started(MAIN, command, *args[command], stdout=pipe) as process:
        assert (process.communicate()[1], process.returncode) == ("", 128 + signal.SIGPIPE)


@pytest.mark.parametrize("use", ["restore-file", "pretrained-checkpoint", "generate", "interactive"])
@pytest.mark.parametrize("kinds", ["cut code", "foreign_args foreign_cfg"], ids=["damaged", "foreign"])
def test_a_bad_checkpoint_is_named_and_never_runs(toy_data, toy_checkpoint, tmp_path, use, kinds):
    (tmp_path / "cut").write_bytes(toy_checkpoint.read_bytes()[:100_000])
    torch.save({"model": Payload(tmp_path / "ran"), "cfg": {}}, tmp_path / "code")
    torch.save({"model": {"weight": torch.ones(1)}, "args": Namespace(lr=1)}, tmp_path / "foreign_args")
    torch.save({"model": {"weight": torch.ones(1)}, "cfg": {"lr": 1}}, tmp_path / "foreign_cfg")
    for kind in kinds.split():
        with pytest.raises(InputError, match=f"/{kind} "):
            if use in ("generate", "interactive"):
                fairseq(use, toy_data, *PLUGIN, "--path", tmp_path / kind)
            else:
                train(toy_data, tmp_path / "out", f"--{use}", tmp_path / kind)
    assert not (tmp_path / "ran").exists()


def test_a_missing_checkpoint_does_not_start_training_afresh(toy_data, tmp_path):
    with pytest.raises(InputError, match=r"typo\.pt does not exist"):
        train(toy_data, tmp_path, "--restore-file", tmp_path / "typo.pt", updates=1)
    assert train(toy_data, tmp_path, "--restore-file", tmp_path / "checkpoint_last.pt", updates=1).exists()


# What it leaves differs with each call, as a real program's output would with its input.
STAND_IN = """#!/usr/bin/env bash
while (($#)); do
  [[ $1 != --out ]] || { mkdir "$2"; echo $$ | tee "$2"/{manifest.json,model.safetensors,others.{en,de}}; }
  shift
done"""


@pytest.mark.parametrize(
    ("changed", "line", "stage"),
    [
        ("text/chat-en-de/train.de", 0, "data"),
        ("base/model.safetensors", 0, "model"),
        ("text/cocoa-en-de/train.formal.de", 3, "scores"),
    ],
    ids=["text", "base", "held_out"],
)
def test_the_retrofit_recipe_reuses_nothing_stale(tmp_path, changed, line, stage):
    names = ["bin/python", "base/config.json", "base/model.safetensors", "text/cocoa-en-de/train.en"]
    names += [f"text/cocoa-en-de/train.{x}.{y}de" for x in ("formal", "informal") for y in ("", "annotated.")]
    for prefix in ("tatoeba-en-de/train", "chat-en-de/train", "chat-en-de/valid"):
        names += [f"text/{prefix}.en", f"text/{prefix}.de"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write(tmp_path / name, "abcd")
    write(tmp_path / "bin/python", [STAND_IN]).chmod(0o755)

    def recipe():
        args = ["--data", "text", "--pretrained", "base", "--out", "run"]
        env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "FAIRSEQ_CONTROL_ENV": ""}
        return run("bash", ROOT / "recipes/retrofit.sh", *args, cwd=tmp_path, env=env).stderr

    recipe()
    assert f"{stage}: done before" in recipe()
    write(tmp_path / changed, ["new" if index == line else x for index, x in enumerate("abcd")])
    assert f"{stage}: done before" not in recipe()


@pytest.mark.parametrize("backend", ["CpuBackend", "TorchBackend"])
def test_threads_with_different_settings_get_what_one_thread_gets(toy_model, toy_corpus, backend):
    with mock.patch.object(loading, "METHODS", loading.METHODS if backend == "CpuBackend" else ()):
        alone, shared = (Translator.load(toy_model, device="cpu") for _ in range(2))
    assert type(shared.backend).__name__ == backend
    settings = [{}, {"length": 0.8, "beam": 1}, {"max_chars": 28}, {"isometric": True}, {"keep": ["Anna"]}]
    settings += [{"politeness": "polite"}, {"politeness": "informal", "max_chars": 30, "beam": 2}]
    rng, sources = random.Random(1), read(toy_corpus / "test.en")
    jobs = [(rng.sample(sources, 6), setting) for setting in settings * 2]
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda job: shared.translate(job[0], **job[1]), jobs))
    assert found == [alone.translate(texts, **setting) for texts, setting in jobs]
