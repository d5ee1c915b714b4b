"""Finding and running the fast_align binary."""

from pathlib import Path

import pytest

from data_prep.alignment import choose_aligner, train_aligner
from data_prep.common.errors import InputError


def script(folder, body):
    path = folder / "fast_align"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_choosing_an_aligner(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert choose_aligner("auto", None) is None
    for kind, binary, message in [
        ("fast_align", None, "not on PATH"),
        ("auto", tmp_path / "absent", "not an executable"),
        ("auto", tmp_path, "not an executable"),
        ("builtin", tmp_path, "runs no binary"),
        ("giza", None, "unknown aligner"),
    ]:
        with pytest.raises(InputError, match=message):
            choose_aligner(kind, binary)
    binary = script(tmp_path, "")
    assert choose_aligner("auto", None) == choose_aligner("fast_align", None) == binary
    assert choose_aligner("builtin", None) is None
    monkeypatch.setenv("PATH", "")
    monkeypatch.chdir(tmp_path)
    assert choose_aligner("auto", Path("./fast_align")) == binary


WRITE_TABLE = 'echo "final tension: 4" >&2; printf "2\\t2\\t0\\n" > "$7"'


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("echo out of memory >&2; exit 3", r"exit status 3 \(out of memory\)"),
        ("kill -9 $$", "killed by signal 9"),
        ("exit 0", "not fast_align's"),
        (WRITE_TABLE, "not fast_align's"),
        (f"{WRITE_TABLE}; echo 5-0", "outside its sentence"),
    ],
)
def test_a_failing_binary_is_reported(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        train_aligner([("a", "b")], binary=script(tmp_path, body))


def test_the_binary_is_spared_empty_pairs(tmp_path):
    binary = script(tmp_path, f"{WRITE_TABLE}; echo 0-0")
    aligner, links = train_aligner([("", "c"), ("a", "b")], binary=binary)
    assert (aligner.kind, list(links.lines())) == ("fast_align", ["", "0-0"])
