"""BLEU and chrF, against sacreBLEU's own results."""

import numpy as np
import pytest
import sacrebleu
from helpers import write
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from fairseq_control.evaluation.bootstrap import Scores
from fairseq_control.evaluation.measures.bleu import bleu_metric
from fairseq_control.evaluation.measures.chrf import chrf_metric
from tests.evaluation.helpers import CASUAL, OTHER, STIFF, score


@pytest.mark.parametrize(("metric", "theirs"), [(bleu_metric("de"), BLEU), (chrf_metric(), CHRF)])
def test_scores_and_intervals_are_sacrebleus(metric, theirs):
    random = np.random.default_rng(0)
    words = random.choice(list("abcdefgh"), (40, 8))
    references, first, second = (
        [" ".join(line) for line in np.where(random.random(words.shape) < noise, "x", words)]
        for noise in (0, 0.2, 0.22)
    )
    test = PairedTest(
        [("first", first), ("second", second)], {"x": theirs(references=[references])}, None, test_type="bs"
    )
    expected = list(test()[1].values())[1][1]
    scores = Scores([metric.counts(second, references)], metric.score)
    assert scores.summary()["mean"] == pytest.approx(expected.score, abs=1e-4)
    low, high = scores.summary(interval=True)["interval"]
    assert (high - low) / 2 == pytest.approx(expected.ci, rel=0.02)
    assert metric.signature == str(theirs(references=[references]).get_signature())


@pytest.mark.parametrize("measure", [["bleu", "--lang", "de"], ["chrf"]])
def test_several_outputs_are_compared_with_the_first(measure):
    found = score(*measure, "reference", "output", "--reference", "reference")
    first, second = found["systems"]
    assert "nrefs:1" in found["signature"]
    assert first == {"file": "reference", "score": 100, "interval": [100, 100]}
    assert second["against_baseline"]["difference"] == pytest.approx(second["score"] - 100)


def test_bleu_with_several_references():
    files = write("out", CASUAL), "--reference", write("one", STIFF), write("two", OTHER)
    found = score("bleu", *files, "--lang", "en")
    assert "nrefs:2" in found["signature"]
    expected = sacrebleu.corpus_bleu(CASUAL, [STIFF, OTHER]).score
    assert found["systems"][0]["score"] == pytest.approx(expected, abs=1e-3)
