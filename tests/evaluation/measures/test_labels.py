"""Style labels against the rule for contractions."""

import pytest
from helpers import write

from tests.evaluation.helpers import CASUAL, STIFF, score


def test_labels_against_the_rule():
    write("text", [*CASUAL, *STIFF, "Go.", "Stop."])
    write("labels", ["casual", "Casual ", "unknown", "casual", "stiff", "unknown", "casual", "unknown"])
    found = score("labels", "labels", "--text", "text", "--styles", "casual,stiff")
    assert (found["sentences"], found["labelled"]) == (8, 62.5)
    assert found["styles"] == {
        "casual": {
            "labelled": 4,
            "by_rule": 3,
            "precision": 66.6667,
            "precision_of_all": 50,
            "coverage": 66.6667,
        },
        "stiff": {
            "labelled": 1,
            "by_rule": 3,
            "precision": 100,
            "precision_of_all": 100,
            "coverage": 33.3333,
        },
    }
    with pytest.raises(SystemExit, match="labels, line 1: 'casual' is not one of informal, formal, unknown"):
        score("labels", "labels", "--text", "text")
