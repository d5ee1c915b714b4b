"""Emoji and other symbols go back to their relative places."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn


@settings(max_examples=200)
@given(st.text("ab 😀♞", max_size=20), st.text("cd ,", max_size=20))
def test_marks_keep_their_order_and_change_no_word(source, translation):
    source = "a" + source + "."
    model = StandIn(lambda _: translation)
    result = model.translate(source)
    assert not set("".join(model.seen)) & set("😀♞")
    assert re.findall("[😀♞]", result) == re.findall("[😀♞]", source)
    assert re.findall("[cd]+", result) == re.findall("[cd]+", translation) * len(model.seen)


def test_a_symbol_between_a_bracket_and_its_word_stays_there():
    assert StandIn().translate("We go (“home”) with AT&T™.") == "WE GO (“HOME”) WITH AT&T™."
