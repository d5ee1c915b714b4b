"""Finding listed terms in a text."""

from hypothesis import given
from hypothesis import strategies as st
from translate_helpers import few, texts

from fairseq_control.translate.protection.terms import occurring, whole_words


def test_a_long_list_of_terms_matches_whole_words():
    assert whole_words(f"term{n}" for n in range(1000)).findall("term12 term1234") == ["term12"]


@few
@given(texts("Tom", "é", "s", "船", "は", "・", " ", "1"), st.sampled_from(["", "s?"]))
def test_a_pattern_for_one_text_finds_what_the_general_one_does(text, ending):
    terms = ["Tom", "船", "1"]
    assert whole_words(terms, text, ending).split(text) == whole_words(terms, None, ending).split(text)


@given(texts("Tom", "’s", "'s", "é", "船", " ", "-", "C++", "1"))
def test_a_glossary_keeps_the_terms_that_a_text_has(text):
    terms = ["Tom", "Tom's", "Tom 1", "Tomé", "船", "C++", "-", "Mary"]
    kept = occurring(terms, [text])
    assert "Mary" not in kept and whole_words(kept).findall(text) == whole_words(terms).findall(text)
