"""The command `info`."""

import json

import pytest
from helpers import control

from fairseq_control import InputError


def test_info_shows_what_is_accepted(translator, toy_model):
    low, high = translator.attributes["length"]["accepted"]
    translator.translate(["We go."] * 2, length=[low, high])
    with pytest.raises(InputError, match="far outside"):
        translator.translate("We go.", length=high + 0.01)
    with pytest.raises(InputError, match=r"did you mean 85%\?"):
        translator.translate("We go.", length=85)
    text = "\n".join(control("info", toy_model))
    assert f"accepted {low:.3g} to {high:.3g}" in text and "informal (" in text
    assert json.loads(*control("info", toy_model, "--json"))["attributes"]["length"]["accepted"] == [
        low,
        high,
    ]
