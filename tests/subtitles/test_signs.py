"""Text that is placed on the screen, and is no part of the dialogue."""

import pytest
from subtitle_helpers import ASS_HEADER, StandIn, in_a_row, translated

pytest.importorskip("pysubs2")


def seen(text):
    translated(text, translator := StandIn(), format="ass")
    return translator.seen


def test_a_sign_is_not_joined_to_the_dialogue_after_it():
    texts = [r"{\pos(300,90)}Train station", "We missed the bus", r"{\an8}and had to walk."]
    assert seen(in_a_row(*texts, format="ass")) == ["Train station", "We missed the bus and had to walk."]


def test_a_sign_with_a_list_keeps_its_lines():
    texts = [r"{\pos(9,9)}Coffee\NMilk\NBread", r"{\pos(9,9)}Closed for\Nthe winter."]
    assert seen(in_a_row(*texts, format="ass")) == ["Coffee", "Milk", "Bread", "Closed for the winter."]


def test_a_karaoke_template_is_no_text():
    event = 'Dialogue: 0,0:00:40.00,0:00:43.00,Default,,0,0,0,template syl,!retime("syl")! good morning\n'
    assert seen(ASS_HEADER + event) == []
