"""The cache survives changed sources, damage, races, kills and a folder that cannot be written."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import run

from fairseq_control.store.cache import cached


class Desk:
    def __init__(self, folder):
        self.source, self.cache, self.builds = folder / "source", folder / "cache", 0
        self.source.write_text("1")

    def build(self):
        self.builds += 1
        yield "scalar", np.array(7, np.int8)
        yield "large", np.full((1000, 500), int(self.source.read_text()), np.float32)

    def value(self, key=None):
        arrays = cached("test", [self.source], key, self.build)
        assert arrays["scalar"] == 7
        (value,) = np.unique(arrays["large"])
        return value


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRSEQ_CONTROL_CACHE", str(tmp_path / "cache"))
    return Desk(tmp_path)


def test_an_entry_is_built_once_for_each_key(desk):
    assert [desk.value(), desk.value(), desk.builds, desk.value("other"), desk.builds] == [1, 1, 1, 1, 2]


def test_a_changed_source_replaces_its_entry_even_with_its_old_size_and_date(desk):
    desk.value()
    before = desk.source.stat()
    while desk.source.stat().st_ctime_ns == before.st_ctime_ns:  # the clock of a file system is coarse
        desk.source.write_text("2")
        os.utime(desk.source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (desk.value(), len(list(desk.cache.iterdir()))) == (2, 1)


@pytest.mark.parametrize(
    "damage",
    [
        lambda x: b"",
        lambda x: x[: len(x) // 2],
        lambda x: x[100:],
        lambda x: bytes(len(x)),
        lambda x: x[:1_500_000] + bytes(99) + x[1_500_099:],
    ],
)
def test_a_damaged_entry_is_built_again(desk, damage):
    desk.value()
    (entry,) = desk.cache.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [desk.value(), desk.value(), desk.builds] == [1, 1, 2]


def test_a_lost_stretch_of_the_disk_is_found_without_a_new_date(desk):
    desk.value()
    (entry,) = desk.cache.iterdir()
    before, content = entry.stat(), entry.read_bytes()
    entry.write_bytes(content[:1_500_000] + bytes(300_000) + content[1_800_000:])
    os.utime(entry, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [desk.value(), desk.builds] == [1, 2]


def test_runs_may_race(desk):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: desk.value(), range(16))) == {1}
    assert len(list(desk.cache.iterdir())) == 1


def test_what_a_killed_run_leaves_is_ignored_and_later_removed(desk):
    script = "import os, sys, pathlib; from fairseq_control.store.cache import cached\n"
    run(
        sys.executable,
        "-c",
        script + "cached('test', [pathlib.Path(sys.argv[1])], None, os.abort)",
        desk.source,
    )
    (left,) = desk.cache.iterdir()
    assert desk.value() == 1
    os.utime(left, (time.time() - 86400,) * 2)
    desk.value("other")
    assert not left.exists()


def test_the_entries_of_a_deleted_source_are_removed(desk):
    desk.value()
    desk.source = desk.source.rename(desk.source.with_name("moved"))
    desk.value()
    assert len(list(desk.cache.iterdir())) == 1


def test_no_cache_is_needed(desk):
    desk.cache.write_text("a file in the folder's place")
    assert [desk.value(), desk.value()] == [1, 1]
