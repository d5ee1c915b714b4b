"""Length compliance."""

from fairseq_control.evaluation.measures.compliance import complies
from tests.evaluation.helpers import score


def test_length_compliance_ignores_spaces_and_short_sources():
    assert [complies("a " * 20, "b" * n) for n in (17, 18, 22, 23)] == [False, True, True, False]
    assert complies("a " * 10, "b" * 99)


def test_compliance():
    # 13, 18 and 11 characters for 13, 18 and 20.
    assert score("compliance", "output", "--source", "source") == {"compliance": 66.6667, "ratio": 0.8235}
