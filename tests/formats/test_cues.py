"""Arbitrary and damaged SRT and WebVTT files."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from translate_helpers import PIECES, few, texts

from fairseq_control import InputError

TIMES = "00:00:01,000 --> 00:00:04,000"


CUE = f"1\n{TIMES}\nWe rent Tom's boat soon.\n\n"


@pytest.fixture(scope="module")
def subtitles():
    pytest.importorskip("srt")
    pytest.importorskip("webvtt")
    from fairseq_control.subtitles import translation

    return translation


@few
@given(st.lists(texts(*PIECES), min_size=1, max_size=3), st.sampled_from(["srt", "vtt"]))
def test_any_markup_is_refused_or_keeps_its_cues(translator, subtitles, cues, format):
    head, times = ("", TIMES) if format == "srt" else ("WEBVTT\n\n", TIMES.replace(",", "."))
    text = head + "".join(f"{n}\n{times}\n{cue}\n\n" for n, cue in enumerate(cues, start=1))
    with suppress(InputError):
        result = subtitles.translate_subtitles(translator, text, format=format, fit=False, beam=1)
        assert result.cues == result.text.count(times) == len(cues)


@pytest.mark.parametrize("text", [CUE.replace("00:00:04", "99999999999:00:04"), "1" * 5000 + CUE], ids=len)
def test_a_huge_number_in_subtitles_is_refused(translator, subtitles, text):
    with pytest.raises(InputError):
        subtitles.translate_subtitles(translator, text)


def test_a_run_of_digits_is_no_subtitle_file(translator, subtitles):
    with pytest.raises(InputError):
        subtitles.translate_subtitles(translator, "1" * 700)
