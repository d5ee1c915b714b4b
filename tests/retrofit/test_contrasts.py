"""Which translations become contrasts of length, with a scripted base model."""

import numpy as np
import pytest
from helpers import ROOT, write

from data_prep.common.errors import InputError
from data_prep.languages import language
from fairseq_control.retrofit.contrasts import corpus_contrasts, marked_contrasts
from fairseq_control.retrofit.marked import MarkedSentence, read_marked

BASE = {
    "We really want to visit the museum with Tom.": "Wir wollen wirklich mit Tom das Museum besuchen.",
    "We want to visit the museum with Tom.": "Wir wollen mit Tom das Museum besuchen.",
    # The translation of this shortened source loses more than was left out.
    "They really want to sell the house to Anna.": "Sie wollen das Haus wirklich an Anna verkaufen.",
    "They want to sell the house to Anna.": "Sie wollen das Haus verkaufen.",
    "The ship is going to arrive in Boston at night.": "Das Schiff wird nachts in Boston ankommen.",
    "The train is not going to arrive in Boston at night.": "Der Zug wird nachts nicht in Boston ankommen.",
}
REFERENCES = [
    "Wir wollen wirklich zusammen mit Tom das Museum besuchen.",
    "Sie wollen das Haus wirklich an unsere Anna verkaufen.",
    "Das Schiff kommt nachts in Boston an.",
    "Der Zug kommt nachts in Boston an.",
]


def test_only_checked_omissions_and_faithful_references_are_contrasts():
    pairs = list(zip([x for x in BASE if len(x) > 40], REFERENCES, strict=True))
    found = corpus_contrasts(pairs, 4, lambda texts: [BASE[x] for x in texts], language("en"), language("de"))
    assert [(x.source, x.target, round(x.share, 2)) for x in found] == [
        (pairs[0][0], "Wir wollen mit Tom das Museum besuchen.", 0.81),
        (*pairs[2], 0.88),
    ]


def test_marks_are_applied_with_tidy_spaces_and_capitals():
    sentence = MarkedSentence("[Well,] we stay [in order to|to] help [you][, Tom].")
    assert sentence.text() == "Well, we stay in order to help you, Tom."
    assert sentence.text(sentence.rewordings) == "Well, we stay to help you, Tom."
    assert sentence.text(range(4)) == "We stay to help."


@pytest.mark.parametrize(("line", "message"), [("We [stay here.", "line 2"), ("We stay.", "marks no")])
def test_a_file_with_bad_marks_or_none_is_refused(tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        read_marked(write(tmp_path / "marked.en", ["", line]))


def test_each_mark_of_the_recipes_text_shortens_its_sentence():
    for sentence in read_marked(ROOT / "recipes/text/shortenings.en"):
        assert all(len(sentence.text([x])) <= len(sentence.text()) for x in range(sentence.marks)), sentence


def test_marked_sentences_teach_omissions_rewordings_and_when_to_stop():
    base = {
        "We really want to go.": "Wir wollen wirklich gehen.",
        "We want to go.": "Wir wollen gehen.",
        "They really want the car.": "Sie wollen wirklich das Auto.",
        "They want the car.": "Ihnen fehlt ein Wagen.",  # it strays from the free translation
        "I am able to come.": "Ich bin fähig zu kommen.",
        "I can come.": "Ich kann wohl kommen.",
        "Tom is not here.": "Tom ist nicht hier.",
    }
    lines = ["We [really] want to go.", "They [really] want the car.", "I [am able to|can] come."]
    sentences, rng = list(map(MarkedSentence, [*lines, "Tom is not here."])), np.random.default_rng(0)
    found = marked_contrasts(sentences, lambda texts: [base[x] for x in texts], language("de"), rng)
    assert [x[:2] for x in found if x.excess == 1] == [
        ("We really want to go.", "Wir wollen gehen."),
        ("I can come.", "Ich bin fähig zu kommen."),
        ("I am able to come.", "Ich kann wohl kommen."),
    ]
    whole = [x.excess for x in found if x.target == x.free == "Tom ist nicht hier."]
    assert min(whole) < 1 < max(whole)
