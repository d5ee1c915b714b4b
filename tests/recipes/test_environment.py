"""Which torch the recipes install, with stand-ins for nvidia-smi and conda."""

import os

import pytest
from helpers import ROOT, read, run, write

# Keeps the environment file, and leaves a Python that does nothing.
CONDA = """#!/bin/sh
mkdir -p "$5/bin" && cp "$7" "$5/asked.yml" && ln -s "$(which true)" "$5/bin/python"
"""
LISTS_A_GPU, HAS_NO_DRIVER = "echo 'GPU 0: Mock (UUID: GPU-0)'", "echo 'NVIDIA-SMI has failed'; exit 9"


@pytest.mark.parametrize(
    ("nvidia_smi", "variables", "build"),
    [
        (LISTS_A_GPU, [], "cuda"),
        (LISTS_A_GPU, ["CUDA_VISIBLE_DEVICES="], "cpu"),
        (HAS_NO_DRIVER, [], "cpu"),
        (HAS_NO_DRIVER, ["CONDA_OVERRIDE_CUDA=12.9"], "cuda"),
    ],
)
def test_torch_is_installed_for_the_machine(tmp_path, nvidia_smi, variables, build):
    write(tmp_path / "micromamba", [CONDA]).chmod(0o755)
    write(tmp_path / "nvidia-smi", ["#!/bin/sh", nvidia_smi]).chmod(0o755)
    result = run(
        *("env", "-i", f"PATH={tmp_path}:{os.environ['PATH']}", f"FAIRSEQ_CONTROL_ENV={tmp_path / 'my env'}"),
        *(*variables, "bash", "-euc", "source recipes/lib/environment.sh; ensure_environment"),
        cwd=ROOT,
    )
    assert result.returncode == 0, result.stderr
    asked = read(tmp_path / "my env/asked.yml")
    assert [line for line in asked if "- pytorch" in line] == [f"  - pytorch>=2.6={build}*"]
    assert len(asked) == len(read(ROOT / "environment.yml"))
