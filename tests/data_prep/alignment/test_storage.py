"""The file of an alignment table."""

import numpy as np
import pytest

from data_prep.alignment import Aligner, train_aligner
from data_prep.common.errors import InputError
from data_prep.common.manifest import TABLE_FILE
from tests.data_prep.alignment.pairs import toy_corpus


@pytest.fixture
def table(tmp_path):
    train_aligner(toy_corpus(600)[0], "builtin")[0].save(tmp_path / TABLE_FILE)
    return tmp_path / TABLE_FILE


def test_a_table_of_no_text_can_be_saved(tmp_path):
    train_aligner([], "builtin")[0].save(tmp_path / TABLE_FILE)
    assert list(Aligner.load(tmp_path).align([("a", "b")]).lines()) == ["0-0"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "not an alignment table"),
        ({"starts": np.zeros(3)}, "damaged"),
        ({"source_words": np.frombuffer(b"a\na", np.uint8)}, "damaged"),
        ({"floor": np.array([{}])}, "damaged"),
    ],
)
def test_foreign_and_newer_tables_are_refused(table, change, message):
    with np.load(table) as file:
        arrays = dict(file)
    np.savez(table, **arrays | change)
    with pytest.raises(InputError, match=message):
        Aligner.load(table)


def test_truncated_and_missing_tables_are_refused(table):
    data = table.read_bytes()
    for broken in (b"", b"text\n", data[: len(data) // 2], data[:-1]):
        table.write_bytes(broken)
        with pytest.raises(InputError, match="damaged"):
            Aligner.load(table)
    table.unlink()
    with pytest.raises(InputError, match="cannot read"):
        Aligner.load(table)
    with pytest.raises(InputError, match="holds no alignment table"):
        Aligner.load(table.parent)
