"""White space, cells, list marks and the end of a label are kept."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_in import StandIn, mangles, reorders


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Your name: ", "NAME YOUR: "),
        ("  We go\r\n\n \nYou stay&nbsp;", "  GO WE\r\n\n \nSTAY YOU&nbsp;"),
        ("First name\tAge\t\tHome city", "NAME FIRST\tAGE\t\tCITY HOME"),
        ("| First name | Age |", "| NAME FIRST | AGE |"),
        (r"We go\nYou stay\tSo long\n", r"GO WE\nSTAY YOU\tLONG SO\n"),
        (
            "<ul><li>We go</li><li>You stay<br>So long</li></ul>",
            "<ul><li>GO WE</li><li>STAY YOU<br>LONG SO</li></ul>",
        ),
        (
            "## We go\n- [x] You stay\n  12. So long\n> Be good",
            "## GO WE\n- [x] STAY YOU\n  12. LONG SO\n> GOOD BE",
        ),
        ("Run it:\n```sh\nmake all\n```\nWe go", "IT RUN:\n```sh\nmake all\n```\nGO WE"),
        ('We go<script>a = "b c";\nd()</script>', 'GO WE<script>a = "b c";\nd()</script>'),
        (
            "<STYLE>p { top: 0 }</STYLE><pre>a\nb c</pre>We go",
            "<STYLE>p { top: 0 }</STYLE><pre>a\nb c</pre>GO WE",
        ),
        ("[list][*]We go[*]You stay[/list]", "[list][*]GO WE[*]STAY YOU[/list]"),
        ("Run `a | b. C` now", "NOW `a | b. C` RUN"),
    ],
)
def test_the_layout_is_copied(source, expected):
    assert StandIn(reorders).translate(source) == expected


@given(
    st.lists(st.tuples(st.text(" \t\n", max_size=3), st.sampled_from(["We go", "Age", "", "12", "No way!"])))
)
def test_each_cell_is_translated_by_itself(cells):
    model = StandIn(reorders)
    source = "\t".join(space + text + space for space, text in cells)
    assert model.translate(source) == "\t".join(
        space + model.translate(text) + space for space, text in cells
    )


@given(
    st.lists(st.sampled_from(["Open", "file", "{n}", "12"]), max_size=4),
    st.sampled_from(["", ":", "...", "…", "."]),
)
def test_a_label_ends_as_its_source_does(words, ending):
    label = " ".join(["Save", *words])
    assert StandIn(mangles).translate(label + ending) == StandIn().translate(label) + ending


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("Delete?", "Löschen", "Löschen?"),
        ("Apples and so on", "Obst usw.", "Obst usw."),
        ("Your name:", "Votre nom :", "Votre nom :"),
        ("We would like to go now.", "Wir möchten", "Wir möchten"),
    ],
)
def test_endings(source, written, expected):
    assert StandIn(lambda _: written).translate(source) == expected
