"""Realized shift, length ratio and runaways."""

import math

import numpy as np
import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control.evaluation.measures import length
from tests.evaluation.helpers import REFERENCE, few, score


def length_totals(outputs, references):
    return length.counts([range(n) for n in outputs], [range(n) for n in references]).sum(0)


def test_a_constant_surplus_moves_the_ratio_but_not_the_shift():
    totals = length_totals([3, 4, 5], [2, 4, 6])
    assert (length.shift(totals), length.total_ratio(totals)) == (0.5, 1)
    totals = length_totals([4, 6, 8], [2, 4, 6])
    assert (length.shift(totals), length.total_ratio(totals)) == (1, 1.5)


@few
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 200)), min_size=1))
def test_shift_is_the_least_squares_slope(pairs):
    outputs, references = zip(*pairs, strict=True)
    expected = np.polyfit(references, outputs, 1)[0] if len(set(references)) > 1 else math.nan
    assert length.shift(length_totals(outputs, references)) == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_runaways():
    assert length.runaways(length_totals([16, 17, 2, 0], [2, 2, 2, 2])) == 25


def test_length(toy_data):
    write("twice", [f"{line} {line}" for line in REFERENCE])
    found = score("length", "twice", "--reference", "reference", "--data", toy_data)
    assert found == {"shift": 2, "interval": [2, 2], "ratio": 2, "runaways": 0}
