"""Means over seeds, intervals and paired tests."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import norm

from fairseq_control.evaluation.bootstrap import Scores, percent, ratio, share_counts
from tests.evaluation.helpers import few


def shares(hits_of_100, system=""):
    return Scores([share_counts(np.arange(100) < hits) for hits in hits_of_100], percent, system)


def test_a_system_does_not_differ_from_itself():
    assert shares([30, 60], "a").against(shares([30, 60], "a")) == {
        "difference": 0,
        "interval": [0, 0],
        "p_value": 1,
    }


def test_the_interval_of_a_share_is_the_binomial_one():
    assert shares([50]).summary(interval=True)["interval"] == pytest.approx([40, 60], abs=1.5)


def test_seeds_give_a_mean_and_a_deviation():
    assert shares([40, 50, 60]).summary() == {"mean": 50, "sd": 10, "values": [40, 50, 60]}


def test_a_difference_within_the_noise_of_seeds_is_not_real():
    steady = shares([60, 60, 60], "a").against(shares([50, 50, 50], "b"))
    noisy = shares([30, 60, 90], "a").against(shares([50, 50, 50], "b"))
    assert steady["difference"] == noisy["difference"] == 10
    assert noisy["interval"][0] < 0 < steady["interval"][0]


def test_the_p_value_of_two_shares_is_near_mcnemars():
    first, second = (
        Scores([share_counts(np.roll(np.arange(400) < n, x))], percent) for n, x in [(200, 0), (216, 42)]
    )
    assert second.against(first)["p_value"] == pytest.approx(2 * norm.sf((58 - 42) / 10), abs=0.03)


def assert_agreement(found):
    if found["interval"] is None:
        assert found["p_value"] is None
    else:
        low, high = found["interval"]
        assert (
            (found["p_value"] < 0.05) == (float(f"{found['p_value']:.3f}") < 0.05) == (not low <= 0 <= high)
        )


@few
@given(st.integers(0, 1000), st.integers(0, 30), st.integers(1, 3), st.sampled_from([1e-4, 1]))
def test_p_is_below_five_percent_exactly_if_the_interval_excludes_zero(seed, sentences, models, scale):
    """On skewed counts with ties, and with denominators of zero that leave some resamples undefined."""
    random = np.random.default_rng(seed)
    first, second = (
        Scores((random.geometric(rate, (models, sentences, 2)) - 1) * [scale, 1], ratio, name)
        for name, rate in [("a", [0.5, 0.5]), ("b", [0.3, 0.5])]
    )
    forward, backward = second.against(first), first.against(second)
    assert_agreement(forward)
    assert forward["difference"] is not None or forward["interval"] is None
    assert forward["p_value"] == backward["p_value"]


@few
@given(st.integers(0, 1000), st.integers(0, 3))
@example(1000, 0)
def test_they_agree_at_the_very_edge(defined, ties):
    """However many resamples are defined, with each count of them at or below zero around 2.5%."""
    first, second = shares([50]), shares([60])
    first._resampled = np.where(np.arange(1000) < defined, 0.0, np.nan)
    for below in range(30):
        second._resampled = np.r_[-np.ones(below), np.zeros(ties), np.ones(1000 - below - ties)]
        assert_agreement(second.against(first))
