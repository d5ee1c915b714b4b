"""The kinds of change between two styles."""

import pytest
from helpers import write

from fairseq_control.evaluation.measures.style import changes
from tests.evaluation.helpers import score


@pytest.mark.parametrize(
    ("informal", "formal", "kind"),
    [
        ("I think he’d like that.", "I think he would like that.", "contractions"),
        ("And I think so.", "I think so.", "fillers"),
        ("Well, no.", "No.", "fillers"),
        ("It is late, said Lee.", "“It is late,” said Lee.", "quotations"),
        ("Fay's idea won.", "The idea of Fay won.", "possessives"),
        ("The boys' idea won.", "The idea of the boys won.", "possessives"),
        ("You like shopping?", "Do you like shopping?", "yes_no_questions"),
        ("Well done.", "Good work.", None),
        ("Some came.", "A few came.", None),
        ("But why?", "But for what reason?", None),
        ("What about tea?", "Would you like tea?", None),
        ("Fay's idea won.", "Her idea won.", None),
    ],
)
def test_each_change_counts_once_and_in_one_direction(informal, formal, kind):
    found = changes([informal, formal], [formal, informal], "en")
    assert found.pop("identical") == [False, False]
    assert found == {name: [name == kind, False] for name in found} and len(found) == 5


def test_counts_keep_to_what_holds_for_the_language():
    files = write("a", ["I'm in.", "", "So go."]), write("b", ["I am in.", "", "Go."])
    general = {"sentences": 3, "identical": 1, "length_difference": -0.6667}
    english = {"contractions": 1, "fillers": 1, "quotations": 0, "possessives": 0, "yes_no_questions": 0}
    assert score("style", *files) == general | english
    assert score("style", *files, "--lang", "fr") == general
