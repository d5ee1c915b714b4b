"""Finding the markers of the styles, and labelling by them."""

import numpy as np
import pytest

from data_prep.prepare.styles import FIRST, SECOND
from fairseq_control import InputError
from fairseq_control.training.styles.markers import find_markers
from fairseq_control.training.styles.rule import Evidence

DU, SIE, KANN, TICKET, RARE = range(5)


def test_a_marker_is_frequent_in_one_style_and_rare_in_the_other():
    informal = [[DU, TICKET]] * 20 + [[KANN, RARE]] * 5
    formal = [[SIE, KANN, TICKET]] * 20 + [[KANN, DU]] + [[KANN]] * 4
    assert find_markers(informal, formal, 6).tolist() == [-1, 1, 0, 0, 0, 0]
    with pytest.raises(InputError, match="give more rewrites"):
        find_markers(informal[:3], formal[:3], 6)


def test_only_markers_that_the_model_confirms_decide():
    rows = [
        ([-2, 0.5, 0.5, 0.5], [-1, 0, 0, 0], FIRST),  # the mean would drown the pronoun
        ([0, 2, 0, 0], [0, 1, 0, 0], SECOND),
        ([2, 2, 2, 2], [0, 0, 0, 0], np.nan),  # the styles differ on it, but the rewrites show no reason
        ([0.1, 0, 0, 0], [1, 0, 0, 0], np.nan),  # Sie for "she": the source explains it
        ([-3, 0, 0, 0], [1, 0, 0, 0], np.nan),
    ]
    differences, markers, expected = map(np.array, zip(*rows, strict=True))
    evidence = Evidence.of(differences.ravel(), np.full(len(rows), 4), markers.ravel())
    np.testing.assert_array_equal(evidence.styles_by_markers(), expected)
    np.testing.assert_array_equal(
        evidence.styles(sign_guards=False), [np.nan, np.nan, SECOND, np.nan, np.nan]
    )
