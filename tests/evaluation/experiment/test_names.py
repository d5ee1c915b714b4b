"""The names of systems, test sets and files."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.common.errors import InputError
from fairseq_control.evaluation.experiment.names import FileNames, distinct_names, group_models
from tests.evaluation.helpers import few


def test_names_are_short_and_distinct():
    assert distinct_names(["/r/base/model", "/r/add/1/model", "/r/tag/1"]) == ["base", "add/1", "tag/1"]
    assert distinct_names(["/r/a", "/r/a", "/s/b"], taken=["b"]) == ["a", "a-2", "b-2"]


def test_a_repeated_name_makes_a_group():
    assert group_models(["x=/a", "/r/x", "x=/b"]) == {"x": [Path("/a"), Path("/b")], "x-2": [Path("/r/x")]}
    with pytest.raises(InputError, match="given twice"):
        group_models(["x=/a", "x=/a"])
    with pytest.raises(InputError, match="NAME=PATH"):
        group_models(["x="])


@few
@given(st.lists(st.text("aA./\\:*-2 é", min_size=1, max_size=3), max_size=12))
def test_file_names_are_distinct_and_stay_in_their_folder(texts):
    names = FileNames()
    found = [names.of(text, key) for key, text in enumerate(texts)]
    assert len({name.lower() for name in found}) == len(texts)
    assert not [name for name in found if set(name) & set("/\\:* ") or name[0] in ".-" or name[-1] == "."]
    assert [names.of(text, key) for key, text in enumerate(texts)] == found
