"""Placeholders, code, links and addresses come through byte for byte."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_in import HABITS, NAMES, StandIn, drops, reorders

from fairseq_control.translate.protection.verbatim import verbatim_spans

PLACEHOLDERS = [
    *("%.1f%%", "%ld", "%@", "%1$@", "%-5s", "%(name)s", "%(n).2f", "%#@files@", "%1", "%{name}", "%dpx"),
    *("{0:d}", "{}", "{{ name }}", "{{  a | b  }}", "{user-name}", "{% trans x %}", "${a.b}", "v{version}"),
    *("{price, number, ::currency/EUR}", ":seconds", "%minutes%", "__count__", "$user", "$t(a.b)", "%H:%M"),
    *("array[0]", "a.b[1][i]", "run()", "max_size", "--dry-run", "&brand;", '<x id="a"/>', "<%= a %>"),
    *("$1", r"\(name)", r"\(a.b(c))", ".csv", ".NET", "*.tar.gz", "10<sup>3</sup>", "H<sub>2</sub>O"),
    *("YYYY-MM-DD", "dd/MM/yyyy", "MMM d, yyyy", "HH:mm:ss"),
]
CODE = ["`make  install`", "``a ` b``", "<code>ls -l</code>", r"C:\new\table", "/usr/bin/env"]
ADDRESSES = ["müller@firma.de", "@José", "#größe", "https://straße.de/größe?a=1&b=2", "www.ärzte.de/ö"]
WHOLE = [*PLACEHOLDERS, *CODE, *ADDRESSES, "https://a.org/b_(c)"]


@pytest.mark.parametrize("term", WHOLE)
def test_a_term_moves_with_its_place_in_the_sentence(term):
    assert StandIn(reorders).translate(f"We use {term} now.") == f"NOW {term} USE WE."


@given(st.lists(st.sampled_from([*WHOLE, "we", "use", "and"]), max_size=7), st.sampled_from(HABITS))
def test_no_term_is_lost_or_changed(words, habit):
    text = StandIn(habit).result(" ".join(["Take", *words])).text
    assert "TAKE" in text and all(text.count(x) >= words.count(x) for x in WHOLE)


@pytest.mark.parametrize(
    "prose", ["a 50% share", "Note: it is 10:30", "100%sure", "he said:no", "and/or", "COMMA"]
)
def test_prose_is_not_taken_for_a_placeholder(prose):
    assert verbatim_spans(prose) == []


def test_the_model_sees_a_number_for_a_placeholder_that_counts():
    model = StandIn()
    model.translate("Send %d files and {item_count} links to %s and {account}")
    assert model.seen == [f"Send 25 files and 18 links to {NAMES[0]} and {NAMES[1]}"]


def test_placeholders_without_words_bypass_the_model():
    model = StandIn()
    assert model.translate("%s: {a} – {b}") == "%s: {a} – {b}" and not model.seen


def test_a_term_that_the_model_drops_is_put_back_and_reported():
    result = StandIn(drops).result("We use {name} now.")
    assert result.text == "WE USE {name} NOW." and "placed by position: {name}" in result.problems[0]


@pytest.mark.parametrize(("first", "second"), [("%s", "%d"), ("%s", "%s"), ("{}", "{:.1f}")])
def test_placeholders_that_are_filled_in_by_order_are_not_swapped(first, second):
    result = StandIn(reorders).result(f"We give {first} to {second} now.")
    assert [x for x in result.text.rstrip(".").split() if not x.isalpha()] == [first, second]
    assert "placed by position" in result.problems[0]


@pytest.mark.parametrize(("first", "second"), [("%1$s", "%2$d"), ("%(a)s", "%(b)s"), ("{0}", "{1}")])
def test_placeholders_with_names_may_be_swapped(first, second):
    assert StandIn(reorders).translate(f"Give {first} to {second} now") == f"NOW {second} TO {first} GIVE"
