"""ICU messages keep their syntax, and each branch is translated within its sentence."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_in import HABITS, StandIn, reorders

from fairseq_control import Budget, Result, Segment
from fairseq_control.translate.icu.branches import by_branch
from fairseq_control.translate.icu.syntax import Choice, Count, Verbatim, parse

FILES = "You have {count, plural, one {# file} other {# files}} now."


def test_the_model_sees_whole_sentences_with_fitting_numbers():
    model = StandIn(reorders)
    assert model.translate(FILES) == "NOW {count, plural, one {FILE #} other {FILES #}} HAVE YOU."
    assert model.seen == ["You have 1 file now.", "You have 25 files now."]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{g, select, male {He} other {They}} left", "{g, select, male {HE} other {THEY}} LEFT"),
        ("{n,selectordinal,one{#st}other{#th}} try", "{n,selectordinal,one{#ST}other{#TH}} TRY"),
        (
            "{n, plural, offset:1 =0 {Nobody} other {{who} and # more}}",
            "{n, plural, offset:1 =0 {NOBODY} other {{who} AND # MORE}}",
        ),
        (
            "It''s {n, plural, one {'{'a'}' '#'} other {<b># cars</b>}}",
            "IT''S {n, plural, one {'{'a'}' '#'} other {<b># CARS</b>}}",
        ),
        (
            "{n, plural, one {Here is} other {Here are}} {n, plural, one {# car} other {# cars}}",
            "HERE {n, plural, one {IS # CAR} other {ARE # CARS}}",
        ),
    ],
)
def test_the_syntax_is_kept(source, expected):
    assert StandIn().translate(source) == expected


def shown(parts, values, count=None):
    """What a reader sees of a message."""

    def show(part):
        if isinstance(part, Choice):
            keys = {x.key: x.parts for x in part.branches}
            key = "one" if values[part.name] == 1 else "other"
            return shown(keys.get(key, keys["other"]), values)
        if isinstance(part, Count):
            return str(values[part.name])
        return str(values[part.text[1]]) if isinstance(part, Verbatim) else part

    return "".join(map(show, parts))


def choices(branch):
    own = st.tuples(st.sampled_from("ab"), st.sampled_from(["# ", ""]), branch, branch)
    return own.map(lambda x: f"{{{x[0]}, plural, one {{{x[1]}{x[2]}}} other {{{x[1]}{x[3]}}}}}")


MESSAGES = st.recursive(
    st.sampled_from(["car", "cars", "don''t", "{c}"]),
    lambda x: choices(x) | st.tuples(x, x).map(" ".join),
    max_leaves=6,
)


@given(choices(MESSAGES), MESSAGES, st.sampled_from([1, 7]), st.sampled_from([1, 9]))
def test_a_reader_sees_the_translation_of_what_the_source_shows(choice, rest, a, b):
    source, values, model = f"We {choice} {rest}", {"a": a, "b": b, "c": 3}, StandIn(reorders)
    assert shown(parse(model.translate(source)), values) == model.translate(shown(parse(source), values))


@given(
    st.lists(st.sampled_from([*"{}'# a", "{n, plural, ", "one {", "other {"]), max_size=12),
    st.sampled_from(HABITS),
)
def test_a_message_stays_valid_or_is_reported(parts, habit):
    source = f"{{n, plural, other {{{''.join(parts)}}}}}"
    result = StandIn(habit).result(source)
    if result.problems and "ICU" in result.problems[0]:
        assert result.text == source
    else:
        assert any(isinstance(x, Choice) for x in parse(result.text))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{n, plural, one {a} other {b}", "lacks a branch or a closing brace"),
        ("{n, plural, other {" * 11 + "}}" * 11, "nested more than"),
        (" ".join(f"{{n{x}, plural, one {{a}} other {{b}}}}" for x in range(8)), "more than 200 wordings"),
    ],
)
def test_a_message_that_cannot_be_translated_is_copied_and_reported(source, cause):
    result = StandIn().result(source, id=7)
    assert (result.text, result.id) == (source, 7) and re.search(cause, result.problems[0])


def test_a_budget_holds_for_each_wording():
    budgets = []

    def translate(segments):
        budgets.extend(x.budget for x in segments)
        return [Result(x.text) for x in segments]

    by_branch(
        [Segment(FILES, budget=Budget(0, 30)), Segment(FILES, budget=Budget.isometric(FILES))], translate
    )
    assert budgets[:2] == [Budget(0, 30)] * 2 and all(15 < x.low < x.high < 25 for x in budgets[2:])


def test_a_singular_that_was_translated_for_another_number_is_reported():
    result = StandIn(lambda text: text.replace("1 ", "ONE ")).result(FILES)
    assert "one {# FILE}" in result.text and "may have the wrong form" in result.problems[0]
