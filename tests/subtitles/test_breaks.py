"""Breaking a text between cues and between lines."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.languages import language
from fairseq_control.subtitles.breaks import split, wrap


def test_lines_break_at_sensible_places():
    assert wrap("Ich weiß es nicht, aber ich kann ihn morgen fragen.", 42, 2, language("de")) == [
        "Ich weiß es nicht,",
        "aber ich kann ihn morgen fragen.",
    ]
    assert wrap("Er wartet schon lange mit dem großen Koffer hier", 42, 2, language("de"))[0].endswith(
        "lange"
    )


def test_lines_without_spaces_break_between_words():
    pytest.importorskip("icu4py")
    assert wrap("ฉันไม่รู้ว่าประเทศไทยอยู่ที่ไหน", 20, 2, language("th")) == ["ฉันไม่รู้ว่า", "ประเทศไทยอยู่ที่ไหน"]
    assert wrap("私は昨日、友達と映画を見に行きました。", 14, 2, language("ja")) == [
        "私は昨日、",
        "友達と映画を見に行きました。",
    ]


@settings(max_examples=200)
@given(st.lists(st.text("ab,.", min_size=1, max_size=9), min_size=1, max_size=12), st.integers(5, 40))
def test_a_split_loses_nothing_and_fits_if_it_can(words, width):
    pieces = split(" ".join(words), [width, width], language("en"))
    assert " ".join(pieces).split() == words
    if any(max(len(" ".join(words[:n])), len(" ".join(words[n:]))) <= width for n in range(1, len(words))):
        assert max(map(len, pieces)) <= width
