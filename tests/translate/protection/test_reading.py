"""Entities, escapes and pasted text are read as what they stand for."""

import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_in import StandIn, reorders
from translate_helpers import texts

from fairseq_control.translate.protection.reading import read


@pytest.mark.parametrize(
    ("source", "seen", "expected"),
    [
        ("Save&nbsp;changes", "Save changes", "CHANGES&nbsp;SAVE"),
        ("We need 10&nbsp;kg now", "We need 10 kg now", "NOW KG 10&nbsp;NEED WE"),
        ("We don&#39;t", "We don't", "DON&#39;T WE"),
        (r"We don\'t", "We don't", r"DON\'T WE"),
        (r"Say \"no\"", 'Say "no"', r"\"NO\" SAY"),
        (r"We could not\nopen it", "We could not open it", r"IT OPEN NOT\nCOULD WE"),
        ("We ask AT&amp;T", "We ask Tom", "AT&amp;T ASK WE"),
        ("We &lt;b&gt;can&lt;/b&gt; go now", "We can go now", "NOW GO &lt;b&gt;CAN&lt;/b&gt; WE"),
        (r"We save 5\% now", "We save 5% now", r"NOW 5\% SAVE WE"),
        ("The ﬁle in the oﬃce", "The file in the office", "OFFICE THE IN FILE THE"),
        ("A trans\xadla&shy;tion", "A translation", "TRANSLATION A"),
        ("An e\u2011mail in 𝐛𝐨\u200b𝐥𝐝", "An e-mail in bold", "BOLD IN E-MAIL AN"),
    ],
)
def test_the_model_reads_the_meaning(source, seen, expected):
    model = StandIn(reorders)
    assert (model.translate(source), model.seen) == (expected, [seen])


def test_an_apostrophe_is_escaped_in_every_sentence():
    model = StandIn(lambda text: text.replace("THE ", "L'"))
    assert model.translate(r"Don\'t go. Take the car.") == r"DON\'T GO. TAKE L\'CAR."


PROSE = texts("we ", "don't ", '"go" ', "a & b ", "x < 5 ", "\n", "\t", "a\\b ", "😀 ", "end. ")


@given(PROSE)
def test_escaped_text_gives_the_escaped_translation(text):
    expected = StandIn().translate(text).split()
    assert html.unescape(StandIn().translate(html.escape(text))).split() == expected
    assert json.loads(f'"{StandIn().translate(json.dumps(text)[1:-1])}"').split() == expected


@given(st.lists(st.sampled_from(["office", "flat", "fine", "staff"]), min_size=1), st.integers(1, 3))
def test_pasted_text_is_translated_like_typed_text(words, place):
    pasted = " ".join(x[:place] + "\xad" + x[place:] for x in words)
    pasted = pasted.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("fl", "ﬂ").replace("ff", "ﬀ")
    assert StandIn().translate(pasted) == " ".join(words).upper()


@given(texts("a", "&amp;", "&", "\\", "n", "'", "ﬁ", " ", "\xad", "&#x1F600;", r"\u00e9"), st.integers(0, 9))
def test_the_spellings_of_the_parts_make_the_text(written, cut):
    reading = read("a" + written)
    cut = min(cut, len(reading.text))
    assert reading.spelling(0, cut) + reading.spelling(cut, len(reading.text)) == "a" + written
