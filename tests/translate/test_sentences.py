"""Splitting a text into sentences."""

from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_control.translate.sentences import split_sentences


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["A", "b", ". ", "! ", " ", "[", "]", "(", ")", "\n", "。", '"']), max_size=14)
)
def test_splitting_loses_no_character(parts):
    text = "".join(parts)
    assert "".join(map("".join, split_sentences(text, "en", "de"))).replace(" ", "") == text.replace(" ", "")


def test_a_run_of_dots_ends_one_sentence():
    text = "Wait" + "." * 14_000
    assert split_sentences(text, "en", "de") == [("", text)]
