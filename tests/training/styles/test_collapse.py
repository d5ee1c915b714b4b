"""The guard against collapsed style labels."""

from collections import Counter

import pytest

from fairseq_control.training.styles.collapse import MIN_SHARE, WINDOW, CollapseGuard

HEALTHY = Counter(informal=200, formal=50, unknown=750)


def updates_until_collapse(updates, min_share=MIN_SHARE):
    guard = CollapseGuard(min_share)
    for number, labels in enumerate(updates, start=1):
        guard.add(labels)
        if guard.has_collapsed:
            return number
    return None


@pytest.mark.parametrize("healthy", [0, 3, 6, 40])
def test_a_style_that_falls_to_three_in_a_thousand_is_caught_within_one_window(healthy):
    updates = [HEALTHY] * healthy + [Counter(informal=200, formal=3, unknown=797)] * 20
    assert updates_until_collapse(updates) == healthy + WINDOW // 1000
    assert updates_until_collapse(updates, min_share=0.002) is None
    assert updates_until_collapse(updates, min_share=0) is None


def test_a_rare_style_and_batches_without_it_are_no_collapse():
    updates = [Counter(informal=80, formal=0, unknown=920), Counter(informal=80, formal=24, unknown=896)]
    assert updates_until_collapse([*updates, Counter()] * 20) is None


def test_one_style_for_nearly_all_is_a_collapse():
    assert updates_until_collapse([Counter(informal=9900, formal=100, unknown=0)]) == 1
