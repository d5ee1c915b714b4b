"""The command `align`."""

import argparse
import subprocess
import sys

import pytest
from helpers import ROOT, control, write

from data_prep.common.errors import InputError
from data_prep.common.manifest import TABLE_FILE
from fairseq_control.cli import align as command
from tests.data_prep.alignment.pairs import toy_corpus


def test_command(tmp_path, capsys):
    def run(*options):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        command.run(parser.parse_args(map(str, [tmp_path / "source", tmp_path / "target", *options])))
        return capsys.readouterr().out.splitlines()

    pairs, truth = toy_corpus(600)
    for name, lines in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(lines) + "\n\n")
    assert run("--aligner", "builtin", "--save-table", tmp_path / TABLE_FILE) == [*truth, ""]
    assert run("--table", tmp_path / TABLE_FILE) == run("--table", tmp_path) == [*truth, ""]
    with pytest.raises(InputError, match="trains nothing"):
        run("--table", tmp_path, "--aligner", "builtin")
    with pytest.raises(InputError, match="folder that exists"):
        run("--save-table", tmp_path / "absent" / "table")
    (tmp_path / "target").write_text("t1\n")
    with pytest.raises(InputError, match="has 601 lines"):
        run()


def test_imports_stay_light():
    code = (
        "import sys, fairseq_control.cli.align; assert 'numba' not in sys.modules;"
        "import data_prep.alignment; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_chinese_is_aligned_by_characters(tmp_path):
    files = write(tmp_path / "en", ["cat dog", "cat", "dog"]), write(tmp_path / "zh", ["猫狗", "猫", "狗"])
    assert control("align", *files, "-t", "zh-CN", "--aligner", "builtin") == ["0-0 1-1", "0-0", "0-0"]
