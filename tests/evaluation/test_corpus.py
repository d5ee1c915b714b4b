"""Sampling a test set, and finding the attribute values of its references."""

import numpy as np
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from data_prep.annotate.annotator import Annotator
from data_prep.common.attribute import OWN, Attribute
from fairseq_control.evaluation.corpus import Corpus, even_sample
from tests.evaluation.helpers import few


@few
@given(st.integers(0, 300), st.integers(1, 300))
def test_an_even_sample_is_even(size, limit):
    sample = even_sample(range(size), limit)
    assert len(set(sample)) == min(size, limit)
    assert all(size // len(sample) <= gap <= size // len(sample) + 1 for gap in np.diff(sample))


def test_the_values_of_an_own_attribute_are_found_once_for_all_models(tmp_path):
    calls = []

    def mood(source, target):
        calls.append(target)
        return "loud" if target.endswith("!") else "calm"

    attributes = [Attribute(x, 2, [], {"calm": 0, "loud": 1}, rules=OWN) for x in ("mood", "voice")]
    for ending, lines in [("en", "ab"), ("de", ["A!", "B."]), ("voice", ["calm", "loud"])]:
        write(tmp_path / f"test.{ending}", lines)
    corpus = Corpus.read(str(tmp_path / "test"), "en", "de")
    for model in ("first", "second"):
        annotator = Annotator(tmp_path / model, "en", "de", attributes, {"mood": mood})
        assert [corpus.reference_values(annotator, x).tolist() for x in attributes] == [[1, 0], [0, 1]]
        (tmp_path / "test.voice").unlink(missing_ok=True)
    assert calls == ["A!", "B."]

    swapped = [Attribute("mood", 2, [], {"loud": 0, "calm": 1}, rules=OWN)]
    annotator = Annotator(tmp_path / "third", "en", "de", swapped, {"mood": mood})
    assert corpus.reference_values(annotator, swapped[0]).tolist() == [0, 1]
