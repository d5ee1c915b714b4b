"""Tags and Markdown enclose the matching words of the translation."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import HABITS, StandIn, reorders

from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.segment import Segment


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("We never <b>saw</b> this man.", "MAN THIS <b>SAW</b> NEVER WE."),
        ("<b>We <i>never</i></b> saw <u>it</u>.", "<u>IT</u> SAW <b><i>NEVER</i> WE</b>."),
        ('<a href="/a/b?c={d}">Sign up</a> for it', 'IT FOR <a href="/a/b?c={d}">UP SIGN</a>'),
        ("<0>We</0> saw it", "IT SAW <0>WE</0>"),
        (r"{\i1}We{\i0} saw it", r"IT SAW {\i1}WE{\i0}"),
        ("<u>S</u>ave the file", "FILE THE <u>SAVE</u>"),
        ("<b>Hello 😀</b> my friend", "FRIEND MY <b>HELLO 😀</b>"),
        ("<i>We go. You stay here.</i>", "<i>GO WE. HERE STAY YOU.</i>"),
        ("**We** never *saw* it", "IT *SAW* NEVER **WE**"),
        ("***We*** ~~never~~ saw _this man_", "_MAN THIS_ SAW ~~NEVER~~ ***WE***"),
        ("**We go.** You stay.", "**GO WE.** STAY YOU."),
        ("[The manual](https://a.de/b_c) says so", "SO SAYS [MANUAL THE](https://a.de/b_c)"),
        ("Run `make *all*` now", "NOW `make *all*` RUN"),
        ("[url=http://a.example]The rules[/url] say so", "SO SAY [url=http://a.example]RULES THE[/url]"),
        ("[b][i]We[/i][/b] saw [color=#f00]it[/color].", "[color=#f00]IT[/color] SAW [b][i]WE[/i][/b]."),
        ("[b]We go. You stay.[/b]", "[b]GO WE. STAY YOU.[/b]"),
        ("See [url]http://a.example[/url] or a[i]", "a[i] OR [url]http://a.example[/url] SEE"),
        ("**{n}** files are left", "LEFT ARE FILES **{n}**"),
    ],
)
def test_tags_follow_their_words(source, expected):
    assert StandIn(reorders).translate(source) == expected


def tagged(children):
    return st.tuples(st.sampled_from("biu"), children).map(lambda x: f"<{x[0]}>{x[1]}</{x[0]}>")


def trees(*leaves):
    return st.recursive(
        st.sampled_from(leaves),
        lambda x: tagged(x) | st.lists(x, min_size=2, max_size=3).map(" ".join),
        max_leaves=6,
    )


def contents(text):
    """The name and the words of each element. The text must be well nested."""
    elements = ElementTree.fromstring(f"<all>{text}</all>").iter()
    return sorted((x.tag, sorted(re.findall(r"\w+", "".join(x.itertext()).upper()))) for x in elements)


@given(trees("word"))
def test_each_pair_encloses_the_same_words_after_reordering(tree):
    names = iter("abcdefghijklmnopqrstuvwxyz")
    source = re.sub("word", lambda _: "w" + next(names), tree)
    assert contents(StandIn(reorders).translate(source)) == contents(source)


@settings(max_examples=300)
@given(trees("we", "go", "Stop.", "{n}", "😀", "7", "", "<br/>", "(so)"), st.sampled_from(HABITS))
def test_tags_stay_well_nested_whatever_the_model_does(source, habit):
    found = contents(StandIn(habit).result(source).text)
    assert [name for name, _ in found] == [name for name, _ in contents(source)]


def test_tags_whose_words_are_lost_are_reported():
    result = StandIn(lambda text: text.replace("NEVER ", "")).result("We <b>never</b> saw it.")
    assert result.problems == ('the tags around "never" match no words of the translation',)


def test_a_rephrasing_gets_its_tags_in_the_same_way():
    model = StandIn()
    (passage,) = model.drafter.passages([Segment("<b>We</b> never saw it.")], SearchOptions(nbest=1))
    model.habit = reorders
    ((candidate,),) = model.drafter.redraft(passage.drafts, [{}], SearchOptions())
    assert candidate.text == "IT SAW NEVER <b>WE</b>."
