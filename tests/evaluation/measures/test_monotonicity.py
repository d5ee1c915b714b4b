"""δ and Δrel."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control.evaluation.measures import monotonicity
from tests.evaluation.helpers import few, score


def test_relative_non_monotonicity():
    references = np.array([(0.1, 10), (0.3, 10), (math.nan, 5)])
    outputs = np.array([(0.05, 20), (np.float32(0.35), 2), (0.2, 5)])
    relative = {cut: x["mean"] for cut, x in monotonicity.relative([outputs], references).items()}
    assert [relative[cut] for cut in ("0", "0.1", "0.3", "0.4")] == [2.7 / 4, 1.7 / 4, 0.2333, None]
    assert [monotonicity.mass(references)[cut] for cut in ("0", "0.2", "0.4")] == [1, 0.75, 0]
    assert monotonicity.displacement(outputs, 0.35) == pytest.approx(0.7)
    assert monotonicity.mean_delta(references) == pytest.approx(0.2)


@few
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 50)), min_size=1))
def test_references_are_as_monotone_as_themselves(rows):
    measured = np.array(rows)
    assert {x["mean"] for x in monotonicity.relative([measured], measured).values()} <= {1, None}
    mass = [share or 0 for share in monotonicity.mass(measured).values()]
    assert mass == sorted(mass, reverse=True)


def test_monotonicity(toy_corpus, toy_data):
    source, target = toy_corpus / "test.en", toy_corpus / "test.de"
    found = score("monotonicity", target, "--source", source, "--reference", target, "--data", toy_data)
    assert found["delta"] == found["reference_delta"] > 0
    assert found["relative"]["0"] == found["reference_mass"]["0"] == 1
