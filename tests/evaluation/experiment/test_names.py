"""The names of systems and test sets."""

from pathlib import Path

import pytest

from data_prep.common.errors import InputError
from fairseq_control.evaluation.experiment.names import distinct_names, group_models


def test_names_are_short_and_distinct():
    assert distinct_names(["/r/base/model", "/r/add/1/model", "/r/tag/1"]) == ["base", "add/1", "tag/1"]
    assert distinct_names(["/r/a", "/r/a", "/s/b"], taken=["b"]) == ["a", "a-2", "b-2"]


def test_a_repeated_name_makes_a_group():
    assert group_models(["x=/a", "/r/x", "x=/b"]) == {"x": [Path("/a"), Path("/b")], "x-2": [Path("/r/x")]}
    with pytest.raises(InputError, match="given twice"):
        group_models(["x=/a", "x=/a"])
    with pytest.raises(InputError, match="NAME=PATH"):
        group_models(["x="])
