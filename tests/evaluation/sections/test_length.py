"""The naive rewriter of the length section."""

from fairseq_control.evaluation.sections.length import resize


def test_the_rewriter_cuts_or_repeats():
    assert [resize([7, 8, 9], n) for n in (0.2, 1.8, 3, 7)] == [[7], [7, 8], [7, 8, 9], [7, 8, 9] * 2 + [7]]
    assert resize([], 5) == []
