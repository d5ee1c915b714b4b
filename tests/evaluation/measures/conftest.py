"""Each test of a measure runs in a folder of its own, with a few small files."""

import pytest
from helpers import write

from tests.evaluation.helpers import OUTPUT, REFERENCE, SOURCE


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in [("source", SOURCE), ("reference", REFERENCE), ("output", OUTPUT), ("empty", [])]:
        write(name, lines)
    write("short", OUTPUT[:2])
