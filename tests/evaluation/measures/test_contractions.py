"""The rule for English contractions, and their rate."""

import pytest
from helpers import write

from fairseq_control.evaluation.measures.contractions import has_contraction
from fairseq_control.evaluation.measures.labels import rule_label
from tests.evaluation.helpers import score


@pytest.mark.parametrize(
    ("label", "texts"),
    [
        ("short", "I don't.|I’m here.|WE'RE OFF|Tom'll go.|He'd go.|It's Tom's.|Let's go.|You should've."),
        ("short", "Tom's a doctor.|Tom's not here.|Who’s that?|I do not think it's so."),
        (
            "long",
            "I do not.|I cannot.|I am Tom's son.|It is late.|We will go.|I have seen it.|She has moved.",
        ),
        (None, "|Tom's car.|The boys' toys.|It is.|Yes, I am.|I have a dog.|Five o'clock, ma'am.|O'Donnell"),
        (None, "Tom's in-laws.|The letter 'd' comes next.|One's duty.|They have seed.|Tom’s apple."),
    ],
)
def test_the_contraction_rule(label, texts):
    for text in texts.split("|"):
        assert (text, rule_label(text, ["short", "long"])) == (text, label)
        assert has_contraction(text) is (label == "short")


def test_contraction_rate():
    write("output", ["I'm in.", "I am in.", "Go.", ""])
    write("reference", ["I'm in.", "I'm in.", "Go.", ""])
    assert score("contractions", "output")["rate"] == 25
    found = score("contractions", "output", "--reference", "reference")
    assert (found["rate"], found["sentences"]) == (50, 2)
    assert score("contractions", "output", "--reference", write("none", "abcd"))["rate"] is None
