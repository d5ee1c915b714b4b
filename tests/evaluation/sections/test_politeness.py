"""The choice of a politeness strength on dev."""

from fairseq_control.evaluation.sections.politeness import best_strength


def test_the_best_strength_is_the_most_accurate_that_keeps_bleu():
    rows = [(1, 30, 80), (1.5, 29.5, 90), (2, 29.2, 90), (3, 25, 99)]
    assert best_strength([{"value": x, "bleu": y, "accuracy": z} for x, y, z in rows])["value"] == 1.5
