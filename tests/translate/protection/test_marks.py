"""Taking marks out of a text and putting them back."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_control.translate.protection.marks import put_marks, take_marks


@settings(max_examples=200)
@given(st.text("ab *#.", max_size=20), st.text("cd ,", max_size=20))
def test_marks_keep_their_order_and_change_no_word(source, translation):
    bare, marks = take_marks(source, re.compile("[*#]+"))
    result = put_marks(translation, marks)
    assert not set(bare) & set("*#")
    assert re.findall("[*#]", result) == re.findall("[*#]", source)
    assert re.findall("[cd]+", result) == re.findall("[cd]+", translation)
