"""BLEU of rewriting in four directions."""

import statistics

import pytest
import sacrebleu
from helpers import write

from tests.evaluation.helpers import CASUAL, OTHER, STIFF, score


def test_four_directions_over_seeds():
    for name, lines in [
        ("informal", CASUAL),
        ("formal", STIFF),
        ("formal.ref0", OTHER),
        ("formal.ref1", STIFF),
    ]:
        write(f"test.{name}", lines)
    references = {
        "informal-formal": [OTHER, STIFF],
        "formal-informal": [CASUAL],
        "informal-informal": [CASUAL],
        "formal-formal": [STIFF],
    }
    for name in references:
        write(f"one.{name}", CASUAL)
        write(f"two.{name}", OTHER)
    found = score("transfer", "one", "two", "--style-test", "test")
    assert list(found) == list(references)
    for name, wanted in references.items():
        values = [sacrebleu.corpus_bleu(lines, wanted).score for lines in (CASUAL, OTHER)]
        expected = pytest.approx([statistics.mean(values), statistics.stdev(values)], abs=1e-3)
        assert [found[name]["mean"], found[name]["sd"]] == expected

    write("test.formal.ref3", STIFF)
    with pytest.raises(SystemExit, match=r"test\.formal\.ref2 is missing"):
        score("transfer", "one", "--style-test", "test")
    write("test.formal.ref2", STIFF[:2])
    with pytest.raises(SystemExit, match=r"test\.informal has 3 lines but test\.formal\.ref2 has 2"):
        score("transfer", "one", "--style-test", "test")
