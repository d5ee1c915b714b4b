"""Translating subtitle files."""

import re
from dataclasses import replace
from unittest import mock

import pytest
from helpers import control, read, write
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_control import InputError, Segment
from fairseq_control.formats.documents import read_document
from fairseq_control.search.options import SearchOptions
from fairseq_control.subtitles.limits import Limits
from fairseq_control.subtitles.translation import translate_subtitles
from fairseq_control.translate.fitting.sentence import REWORDED, UNSURE

YOU, WE = "You need Anna's bike tomorrow.", "We rent Tom's boat soon."
ROOMY = Limits(line_chars=80)


def film(*texts):
    return "".join(
        f"{7 + n}\n00:{n:02}:00,000 --> 00:{n:02}:59,500\n{text}\n\n" for n, text in enumerate(texts)
    )


def contents(result):
    return ["\n".join(cue.lines) for cue in read_document(result.text, None, "film").cues]


def test_only_the_words_change(translator):
    you, we = translator.translate([YOU, WE])
    forms = ["{{\\an8}}<i>{0}</i>", "- {0}\n- {1}", "<b>-{1}</b>\n-TOM: {0}", "♪ {1} ♪", "♪♪", "{0} {1}"]
    result = translate_subtitles(
        translator, film(*(x.format(YOU, WE) for x in forms)), limits=Limits(line_chars=200)
    )
    assert result == (film(*(x.format(you, we) for x in forms)), len(forms), [], 0, len(forms), 0, [])


def test_webvtt_keeps_its_blocks_and_settings(translator):
    form = (
        "WEBVTT - a film\n\nSTYLE\n::cue {{color: red}}\n\nNOTE We rent a boat.\n\n"
        "intro\n00:00:01.000 --> 00:00:09.500 align:start\n<v Ann>{0}</v>\n<v Bob>{1} &lt;&amp;\n"
    )
    result = translate_subtitles(
        translator,
        form.format(YOU, YOU),
        format="vtt",
        limits=ROOMY,
        speakers={"bob": "politeness=informal", "Ann": "politeness=polite"},
    )
    assert result.text == form.format(*translator.translate([YOU, YOU], politeness=["polite", "informal"]))


def test_a_cue_without_time_is_reported_and_not_shortened(translator):
    result = translate_subtitles(
        translator, f"1\n00:00:04,000 --> 00:00:04,000\n{WE}\n", "length=1.3", limits=ROOMY
    )
    assert contents(result) == [translator.translate(WE, length=1.3)] and len(result.problems) == 1


def test_markup_inside_a_sentence_stays_around_words(translator):
    (text,) = contents(translate_subtitles(translator, film("We rent <i>Tom's boat</i> soon."), limits=ROOMY))
    assert re.sub("</?i>", "", text) == translator.translate(WE) and re.search(r" <i>\w.*\w</i>\W", text)


@pytest.mark.parametrize(("end", "start"), [("", ""), ("...", "...")])
def test_a_sentence_that_spans_cues_is_translated_whole(translator, end, start):
    first, second, third = contents(
        translate_subtitles(
            translator, film(f"You need Anna's{end}", f"{start}bike tomorrow.", WE), limits=ROOMY
        )
    )
    assert first.endswith(end) and second.startswith(start)
    assert [f"{first.removesuffix(end)} {second.removeprefix(start)}", third] == translator.translate(
        [YOU, WE]
    )


@pytest.mark.parametrize("first", ["We rent--", "10, 9, 8", "Boat Two", "♪ We rent a boat", "[We rent]"])
def test_a_cue_that_ends_without_a_full_stop_is_not_joined(translator, first):
    assert contents(translate_subtitles(translator, film(first, WE), limits=ROOMY))[
        1
    ] == translator.translate(WE)


@pytest.mark.parametrize(
    "form",
    [
        '<font color="red">{}</font>\n<font color="blue">{}</font>',
        ">> {}\n>> {}",
        "MAN (on radio): {}\nANN: {}",
        "({})\n{}",
    ],
)
def test_speakers_and_sounds_keep_their_lines(translator, form):
    result = translate_subtitles(translator, film(form.format(YOU, WE)), limits=ROOMY)
    assert contents(result) == [form.format(*translator.translate([YOU, WE]))]


def test_requests_for_a_cue_add_up_and_cover_its_sentence(translator):
    cues = [("7-8", "politeness=polite"), (8, "length=1.3")]
    result = translate_subtitles(
        translator, film("You need Anna's", "bike tomorrow."), cues=cues, limits=ROOMY
    )
    assert " ".join(contents(result)) == translator.translate(YOU, politeness="polite", length=1.3)


def test_the_register_holds_unless_a_cue_or_speaker_has_its_own(translator, toy_model, tmp_path):
    file = write(tmp_path / "Film.SRT", [film(YOU, YOU, f"TOM: {YOU}", YOU)])
    flags = ["--cue", "8-8:politeness=informal", "--speaker", "Tom:politeness=informal", "--line-chars", 80]
    lines = control("translate", toy_model, file, "--attr-weights", "politeness=polite,length=1.2", *flags)
    polite, informal = translator.translate([YOU, YOU], politeness=["polite", "informal"], length=1.2)
    assert lines[2::4] == [polite, informal, f"TOM: {informal}", polite]


def test_cues_are_rephrased_to_fit_and_the_rest_are_listed(translator, toy_corpus):
    text, limits = film(*read(toy_corpus / "test.en")[:40]), Limits(cps=0.75, line_chars=26)
    free, fitted = (
        translate_subtitles(translator, text, "length=1.3", limits=limits, fit=x) for x in (False, True)
    )
    assert fitted.fitting > free.fitting + 10
    for number, (before, after) in enumerate(zip(contents(free), contents(fitted), strict=True), start=7):
        fits = len(after) <= 44 and max(map(len, after.split("\n"))) <= 26 and after.count("\n") < 2
        listed = [x for x in fitted.problems if x.startswith(f"cue {number} at")]
        assert fits == all(x.endswith((UNSURE, REWORDED)) for x in listed)
        assert before == after or any(problem.startswith(f"cue {number} at") for problem in free.problems)


def test_a_percentage_counts_as_a_rephrasing(translator):
    free = translate_subtitles(translator, film(YOU), limits=ROOMY)
    (passage,) = translator.draft([Segment(YOU)], SearchOptions())
    longer = "Die längere, freie Übersetzung."

    def draft(segments, _):
        return [replace(passage, segment=segments[0], free=longer)]

    with mock.patch.object(type(translator), "draft", staticmethod(draft)):
        result = translate_subtitles(translator, film(YOU), limits=ROOMY)
    assert (result.text, result.rephrased, result.review[0].before) == (free.text, 1, longer)


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["<i>", "</i>", "- ", "We ", "rent", "...", ". ", "TOM: ", "♪", "\nboat"]),
            max_size=6,
        ),
        max_size=4,
    )
)
def test_any_cues_keep_their_times(translator, cues):
    text = film(*("".join(parts).strip() for parts in cues))
    result = translate_subtitles(translator, text, beam=1, fit=False)
    assert re.findall(r".*\n.*-->.*", result.text) == re.findall(r".*\n.*-->.*", text)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (film(WE, WE).replace("00:01:00", "00:0x:00"), {}, "line [56]"),
        ("Just text.", {}, "line 1: this is not a cue"),
        (film(WE), {"format": "vtt"}, "not WebVTT"),
        ("WEBVTT\n\n00:0x.000 --> 00:04.000\nLost.", {"format": "vtt"}, "line 3: cannot read a cue's times"),
        (film(WE), {"cues": {1: "length=1"}}, "no cue 1"),
        (film(WE), {"speakers": {"Tom": "length=1"}}, "no cue has the speaker"),
    ],
    ids=range(6),
)
def test_bad_input_is_named(translator, text, options, message):
    with pytest.raises(InputError, match=message):
        translate_subtitles(translator, text, **options)


def test_subtitles_are_not_taken_for_prose(toy_model, tmp_path):
    with pytest.raises(SystemExit, match="line 2: this looks like subtitles"):
        control("translate", toy_model, write(tmp_path / "film.txt", [film(WE)]))


def test_options_that_would_do_nothing_are_refused(toy_model, tmp_path):
    for name, flags in (("a.srt", ["--max-chars", 9]), ("a.txt", ["--cps", 0])):
        with pytest.raises(SystemExit, match=f"{flags[0]} is for"):
            control("translate", toy_model, write(tmp_path / name, [film(WE)]), *flags)


def test_marks_of_other_tools(translator):
    you, we = translator.translate([YOU, WE])
    cue = "WEBVTT\n\nNOTE\n0:10 -> checked\n\n00:00:01.000 --> 00:00:09.500\n{}\n"
    source = f"&lrm;- {YOU}\n&lrm;- {WE.replace('boat', '<ruby>boat<rt>bot</rt></ruby>')}"
    result = translate_subtitles(translator, cue.format(source), format="vtt", limits=ROOMY)
    assert result.text.endswith(f"\n&lrm;- {you}\n&lrm;- {we}\n")
    assert contents(translate_subtitles(translator, film(f"- {YOU}\\N- {WE}"), limits=ROOMY)) == [
        f"- {you}\n- {we}"
    ]


def test_a_cue_that_cannot_be_translated_keeps_its_text(translator):
    long = " ".join(["car"] * 400)
    with mock.patch.object(translator.backend, "max_source", 100):
        result = translate_subtitles(translator, film(f"{long}.", WE), limits=ROOMY)
    first, second = contents(result)
    assert (first.split(), second) == (f"{long}.".split(), translator.translate(WE))
    assert result.untranslated == 1 and result.problems[0].startswith(
        "cue 7 at 00:00:00,000: not translated: a sentence has"
    )
