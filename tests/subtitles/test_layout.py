"""Markup, limits and reports, with a translator whose output is known."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subtitle_helpers import StandIn, in_a_row, timed, translated
from translate_helpers import few

from fairseq_control import Result
from fairseq_control.formats.documents import read_document
from fairseq_control.subtitles.limits import Limits


def answering(text, **options):
    return StandIn(lambda source: text, **options)


@pytest.mark.parametrize(
    ("format", "form"), [("srt", "<b>{}</b>"), ("vtt", "<c.loud>{}</c>"), ("ass", "{{\\i1}}{}{{\\i0}}")]
)
@pytest.mark.parametrize("source", ["I never {} this man.", "{} by nobody.", "He was never {}"])
def test_a_pair_of_tags_goes_where_the_translator_puts_it(format, form, source):
    if format == "ass":
        pytest.importorskip("pysubs2")
    translator = answering("Ich habe ihn nie <m0>gesehen</m0>.")
    result = translated(in_a_row(source.format(form.format("seen")), format=format), translator)
    assert translator.seen == [source.format("<m0>seen</m0>")]
    assert result.text == in_a_row(f"Ich habe ihn nie {form.format('gesehen')}.", format=format)


def test_a_pair_that_spans_cues_is_closed_in_each():
    result = translated(in_a_row("We <i>rent</i>", "a boat."), answering("Wir <m0>mieten ein</m0> Boot."))
    assert result.text == in_a_row("Wir <i>mieten</i>", "<i>ein</i> Boot.")


def test_lost_markup_is_reported():
    (problem,) = translated(in_a_row("We <i>rent</i> it."), answering("Wir mieten es.")).problems
    assert "markup" in problem


def test_the_times_of_karaoke_keep_their_order_and_their_cue():
    form = "{} <00:01.000><c>{}</c> <00:02.000>{}"
    text = in_a_row(form.format("we", "rent", "boats"), format="vtt")
    result = translated(text, answering("wir mieten Boote"))
    assert result.text == in_a_row(form.format("wir", "mieten", "Boote"), format="vtt")


WORDS = st.recursive(
    st.sampled_from(["we", "rent", "Q&amp;A", "boats,"]),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format, st.sampled_from("ibu"), st.lists(inner, min_size=1, max_size=3).map(" ".join)
    ),
    max_leaves=4,
)


@few
@given(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), st.integers(8, 30))
def test_tags_stay_on_their_words_wherever_the_lines_break(cue, width):
    result = translated(in_a_row(cue, format="vtt"), StandIn(str), Limits(cps=99, line_chars=width))
    assert " ".join(read_document(result.text, None, "").cues[0].lines) == cue


def test_limits_come_from_the_target_language():
    pytest.importorskip("icu4py")
    text, translator = (
        in_a_row("I saw a film."),
        answering("私は昨日、友達と映画を見に行った。", target_lang="ja"),
    )
    assert translated(text, translator, Limits()).problems == [
        "cue 1 at 00:00:00.000: 18 characters for 14 in 3.5 s"
    ]
    result = translated(text, translator, Limits(cps=20))
    assert (result.text, result.problems) == (in_a_row("私は昨日、\n友達と映画を見に行った。"), [])


def test_a_doubtful_translation_is_reported_though_its_cue_fits():
    result = translated(timed((1, 4, "We go.")), answering(Result("Wir", problems=("it did not end",))))
    assert (result.problems, result.fitting) == (["cue 1 at 00:00:01.000: it did not end"], 1)


def test_the_review_lists_rephrased_and_doubtful_cues():
    free = {"Yes.": "Ja.", "We go.": "Wir gehen jetzt los.", "Stay.": "Bleiben Sie doch noch hier."}
    translator = StandIn(free.get, shorten=(free | {"We go.": "Wir gehen."}).get)
    result = translated(in_a_row("Yes.", "<i>We go.</i>", "Stay."), translator, Limits(cps=4))
    assert result.review == [
        ("2", "00:00:04.000 --> 00:00:07.500", "We go.", free["We go."], "Wir gehen.", "rephrased"),
        ("3", "00:00:08.000 --> 00:00:11.500", "Stay.", "", free["Stay."], "27 characters for 14 in 3.5 s"),
    ]
    assert (result.fitting, result.rephrased, len(result.problems)) == (2, 1, 1)


@pytest.mark.parametrize(
    ("cue", "answer"), [("We\ngo.", ""), ("boat " * 500 + "boat", "Boot")], ids=["empty", "long"]
)
def test_a_cue_without_a_translation_keeps_its_text(cue, answer):
    result = translated(in_a_row(cue), answering(answer))
    assert (result.text, result.untranslated) == (in_a_row(cue), 1)
    assert re.match("cue 1 at 00:00:00.000: not translated", result.problems[0])
