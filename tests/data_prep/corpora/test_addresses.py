"""Cleaning a corpus for a politeness dial, with the recipe's own pattern for plurals."""

import re

from helpers import ROOT

from data_prep.corpora.addresses import sorted_by_address


def test_commands_are_set_apart_and_mixtures_and_unasked_plurals_left_out():
    (plural,) = re.findall(r"(?m)^german_plural='(.*)'$", (ROOT / "recipes/lib/dialogue.sh").read_text())
    commands = [("Open the door.", "Mach die Tür auf!"), ("Take your time.", "Lassen Sie sich Zeit.")]
    others = [
        ("Are you tired?", "Bist du müde?"),
        ("Are you guys tired?", "Seid ihr müde?"),
        ("Tom is helping her.", "Tom hilft ihr."),
    ]
    left_out = [
        ("Open the door.", "Macht die Tür auf!"),
        ("Are you tired?", "Seid ihr müde?"),
        ("Enter your name.", "Geben Sie deinen Namen ein."),
    ]
    assert sorted_by_address(left_out + commands + others, "de", plural) == {
        "commands": commands,
        "others": others,
    }
