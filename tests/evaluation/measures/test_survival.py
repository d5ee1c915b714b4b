"""The survival of numbers, names and negation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control.evaluation.measures.survival import Survival
from tests.evaluation.helpers import few, score


@pytest.mark.parametrize(
    ("lang", "source", "reference", "output", "expected"),
    [
        ("de", "Tom didn't pay 1,500.", "Tom zahlte keine 1.500.", "Tom zahlte 1500.", (1, 1, 1, 1, 0, 1)),
        ("de", "Mary has three.", "Mary hat drei.", "Sie hat nicht 3.", (1, 1, 0, 1, 0, 0)),
        ("de", "It is Tom's.", "Es ist Toms.", "Toms.", (0, 0, 1, 1, 0, 0)),
        ("de", "I saw James.", "Ich sah James.", "James.", (0, 0, 1, 1, 0, 0)),
        ("de", "In 1990, in May.", "In 1990, im Mai.", "Im Jahr 199.", (0, 1, 0, 0, 0, 0)),
        ("ja", "Tom has no two.", "トムは二つ持ってない。", "トムは２つ持っていません。", (1, 1, 1, 1, 1, 1)),
        ("xx", "Not Tom.", "Na Tom.", "", (0, 0, 0, 1, 0, 0)),
    ],
)
def test_survival(lang, source, reference, output, expected):
    counts = Survival("en", lang, [source], [reference]).counts([output])
    assert tuple(np.concatenate(list(counts.values()), axis=None)) == expected


@few
@given(st.text(), st.text(), st.sampled_from(["de", "ja"]))
def test_everything_survives_in_the_reference(source, reference, lang):
    for table in Survival("en", lang, [source], [reference]).counts([reference]).values():
        assert table[0, 0] == table[0, 1]


def test_survival_on_files():
    assert score("survival", "output", "--source", "source", "--reference", "reference", "--lang", "de") == {
        "numbers": {"survived": 100, "items": 1},
        "names": {"survived": 0, "items": 1},
        "negation": {"survived": 100, "items": 1},
    }
