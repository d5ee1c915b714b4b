"""Reading --lengths."""

from argparse import ArgumentTypeError

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control.evaluation.settings import parse_lengths
from tests.evaluation.helpers import few


def test_lists_and_ranges_mix():
    assert parse_lengths("2, 0.8:1.25:0.2,1") == [0.8, 1, 1.2, 2]


@few
@given(st.integers(1, 200), st.integers(1, 30), st.integers(0, 10))
def test_a_range_includes_both_its_ends(first, step, steps):
    hundredths = range(first, first + step * steps + 1, step)
    assert parse_lengths(f"{first / 100}:{hundredths[-1] / 100}:{step / 100}") == [
        x / 100 for x in hundredths
    ]


@pytest.mark.parametrize("text", ["", "0,8", "80,120", "85%", "nan", "0.8:1.2", "1.2:0.8:0.1", "0.8:1.2:0"])
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(ArgumentTypeError, match="FROM:TO:STEP"):
        parse_lengths(text)
