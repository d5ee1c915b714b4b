"""Means over seeds, intervals and paired tests."""

import numpy as np
import pytest

from fairseq_control.evaluation.bootstrap import Scores, percent, share_counts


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
