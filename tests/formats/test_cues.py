"""Reading SRT, WebVTT and ASS, and writing back all but the cues' text exactly."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subtitle_helpers import ASS_HEADER, StandIn, in_a_row, segments, translated
from translate_helpers import PIECES, few, texts

from fairseq_control import InputError
from fairseq_control.formats.documents import read_document

pytest.importorskip("pysubs2")

TIMES = "00:00:01,000 --> 00:00:04,000"
CUE = f"1\n{TIMES}\nWe rent a boat.\n\n"
WRITTEN_TIMES = {
    "00:00:27,46": 27_460,
    "00:01,500": 1_500,
    "00:01:39": 99_000,
    "0:0:1.5": 1_500,
    "00:00:01:040": 1_040,
    "100:00:00.001": 360_000_001,
}


def assert_only_the_words_change(form, *words):
    assert translated(form.format(*words)).text == form.format(*map(str.upper, words))


@pytest.mark.parametrize(("written", "milliseconds"), WRITTEN_TIMES.items())
@pytest.mark.parametrize("header", ["", "WEBVTT\n\n"])
def test_a_time_is_read_rightly_and_never_rewritten(header, written, milliseconds):
    form = f"{header}{written} --> {written}\n{{}}"
    assert read_document(form, None, "film").cues[0].start == milliseconds
    assert_only_the_words_change(form, "Go.")


@few
@given(
    st.sampled_from(["", "WEBVTT - a film\nKind: captions\n\nNOTE a boat\n\n"]),
    st.lists(
        st.tuples(
            st.sampled_from(["", "007\n", " 3 \n"]),
            st.sampled_from(list(WRITTEN_TIMES)),
            st.sampled_from([" --> ", "-->", "\t-->  "]),
            st.sampled_from(["", " ", "  X1:40 Y1:20", " align:start line:0"]),
            st.sampled_from(["{0}", "- {0}\n- {0}", "<i>{0}</i>", "♪♪", " 1 + 1 "]),
            st.sampled_from(["\n\n", "\n\n\n", "\n \n"]),
        ),
        max_size=4,
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_all_but_the_text_leaves_as_it_came(header, cues, line_end, mark):
    blocks = (f"{n}{time}{arrow}{time}{rest}\n{text}{gap}" for n, time, arrow, rest, text, gap in cues)
    assert_only_the_words_change((mark + header + "".join(blocks)).replace("\n", line_end), "We go.")


@few
@given(st.lists(texts(*PIECES, "{\\i1}", "{\\i0}", "-5", "#"), min_size=1, max_size=3), st.data())
def test_any_markup_is_refused_or_keeps_its_cues(cues, data):
    format = data.draw(st.sampled_from(["srt", "vtt", "ass"]))
    cues = [x.replace("\n", "\\N").replace("\r", "") for x in cues] if format == "ass" else cues
    text = in_a_row(*cues, format=format)
    with suppress(InputError):
        before, after = (read_document(x, None, "film").cues for x in (text, translated(text).text))
        assert [x.times for x in before] == [x.times for x in after] and len(after) == len(cues)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CUE.replace("00:00:04", "99999999999:00:04"), "line 2: cannot read a cue's times"),
        (CUE + CUE.replace("00:00:01", "00:60:01"), "line 6: cannot read a cue's times"),
        (CUE + CUE.replace("-->", ""), "line 6: cannot read a cue's times"),
        (CUE + "2\nNo times.\n\n" + CUE, "line 5: cue 2 has no times"),
        ("1" * 5000 + CUE, "line 1: this is not a cue"),
        ("WEBVTT\n\n00:00.000 -->", "line 3: cannot read a cue's times"),
        (f"WEBVTT {TIMES}\nGo.", "line 1: a cue's times cannot be"),
        (ASS_HEADER + "Dialogue: 0,soon,0:00:02.00,Default,,0,0,0,,Go.", "line 7: cannot read a cue's times"),
        (ASS_HEADER + "Dialogue: 0,0:00:01.00,Go.", "line 7: an event has 10 fields"),
        (ASS_HEADER.replace("Start, End", "End, Start"), "line 6: the events' fields"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_refused_by_its_line(text, message):
    with pytest.raises(InputError, match=f"film, {message}"):
        translated(text, name="film")


@pytest.mark.parametrize(("format", "reports"), [("srt", 0), ("vtt", 1)])
def test_text_after_a_blank_line_stays_in_its_cue(format, reports):
    result = translated(in_a_row("- We go.\n\n- We stay.", "No.", format=format))
    assert result.text == in_a_row("- WE GO.\n- WE STAY.", "NO.", format=format)
    assert len(result.problems) == reports


@pytest.mark.parametrize("field", ["lang: ", "Language: "])
def test_the_header_names_the_new_language(field):
    form = "WEBVTT\n" + field + "{}\n\nNOTE\nlang: en\n\n00:01.000 --> 00:04.000\n{}\n"
    assert translated(form.format("en-GB", "Go.")).text == form.format("de", "GO.")


@pytest.mark.parametrize("arrow", ["-->", "-- >"])
def test_a_time_in_a_comment_is_no_cue(arrow):
    time = f"00:00:00.000 {arrow} 00:00:01.000"
    form = f"WEBVTT\n\nSTYLE\n/*\n{time}\nred\n*/\n\nNOTE see {time}\n\nid\n00:01.000 --> 00:04.000\n{{}}\n"
    assert_only_the_words_change(form, "Go.")


def test_entities_are_read_and_no_tag_splits_one():
    text = in_a_row("<i>Q&amp;</i>A and&nbsp;&lt;more&gt;", format="vtt")
    assert segments(text) == ["<m0>Q&</m0>A and <more>"]
    assert translated(text).text == in_a_row("<i>Q&amp;</i>A AND &lt;MORE&gt;", format="vtt")
    assert translated(in_a_row("Q&amp;a.", "At&t.")).text == in_a_row("Q&amp;A.", "AT&T.")


def test_substation_keeps_all_but_the_dialogue():
    form = ASS_HEADER + (
        "Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,We rent a boat.\n"
        "Dialogue: Marked=0,0:00:01.00,0:00:03.766,*Main,Ann,0000,0000,0000,,{{\\pos(4,5)}}{{a note}}{0}\n"
        "Dialogue: 1,0:00:04.00,0:00:06.00,Sign,,0,0,0,,{{\\p1}}m 0 0 l 9 9{{\\p0}}\n"
        "Not understood\n"
        "dialogue: 0,0:00:07.00,0:00:09.00,Main,,0,0,0,,- {0}\\N- {{\\i1}}{1}{{\\i0}} \n"
        "\n[Fonts]\nfontname: a.ttf\n"
    )
    assert_only_the_words_change(form, "Yes, we go.", "No.")
    assert segments(in_a_row("We\\hrent\\na boat.", format="ass")) == ["We rent a boat."]


def test_the_name_of_an_event_is_its_speaker():
    text = (
        in_a_row("We rent", "a boat.", format="ass").replace(",,0", ",Ann,0", 1).replace(",,0", ",Bob,0", 1)
    )
    translated(text, translator := StandIn(), speakers={"bob": ""})
    assert translator.seen == ["We rent", "a boat."]
