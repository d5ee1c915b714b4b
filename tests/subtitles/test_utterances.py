"""What the translator is asked: which lines and cues make one sentence, and what is a speaker."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subtitle_helpers import StandIn, in_a_row, segments, timed, translated
from translate_helpers import few

from fairseq_control.formats.documents import read_document
from fairseq_control.subtitles.limits import Limits


@pytest.mark.parametrize("sign", ["Main Street", "NO ENTRY", "{\\an8}no entry", "Closed."])
@pytest.mark.parametrize("times", [(0, 3), (1, 3), (1.5, 2.5), (2, 5), (3, 5), (3, 8)])
@pytest.mark.parametrize("position", range(3))
def test_a_sign_beside_the_dialogue_stays_out_of_its_sentence(sign, times, position):
    cues = [(1, 3, "I told you that we"), (3, 5, "would be late.")]
    cues.insert(position, (*times, sign))
    assert set(segments(timed(*cues))) == {"I told you that we would be late.", sign.removeprefix("{\\an8}")}


def test_captions_that_overlap_in_turn_are_not_interleaved():
    cues = [(0, 4, "we rent"), (2, 6, "a boat"), (4, 8, "and sail")]
    assert segments(timed(*cues)) == ["we rent", "a boat", "and sail"]


@few
@given(st.integers(2, 8), st.integers(2, 3), st.booleans())
def test_rolling_captions_are_said_once_and_still_roll(count, height, has_flashes):
    def rolled(lines):
        cues = []
        for n in range(len(lines)):
            shown = lines[max(0, n + 1 - height) : n + 1]
            cues.append((2 * n, 2 * n + 2 - 0.01 * has_flashes, "\n".join(shown)))
            cues += [(2 * n + 1.99, 2 * n + 2, "\n".join(shown[1 - height :]))] * has_flashes
        return timed(*cues, format="vtt")

    lines = [f"line {letter} goes on" for letter in "abcdefgh"[:count]]
    result = translated(rolled(lines), translator := StandIn(), Limits(cps=9, max_lines=height))
    assert " ".join(translator.seen) == " ".join(lines)
    assert (result.text, result.problems) == (rolled([line.upper() for line in lines]), [])


def test_a_capital_continues_a_sentence_only_if_it_may_be_a_name():
    cues = ["We like", "Anna's boat", "In May we sail", "Like birds."]
    assert segments(in_a_row(*cues)) == ["We like Anna's boat", *cues[2:]]


def test_words_stay_near_their_time_and_out_of_cues_that_are_never_shown():
    cues = [(0, 9, "we rent"), (9, 11, "a boat for the whole of the day"), (11, 11, "and"), (12, 14, "sail")]
    assert translated(timed(*cues)).text == timed(*cues).upper()
    assert segments(timed(*cues))[1:] == ["and", "sail"]


def test_captions_that_grow_are_not_joined():
    assert segments(in_a_row("we", "we rent", "we rent a boat")) == ["we", "we rent", "we rent a boat"]


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("-5 degrees", ["-5 degrees"]),
        ("It is\n-5 degrees.", ["It is -5 degrees."]),
        ("- How cold?\n-5 degrees.", ["How cold?", "-5 degrees."]),
        ("- 5 degrees", ["5 degrees"]),
        ("WARNING: Do not enter.", ["WARNING: Do not enter."]),
        ("CHAPTER 1: The boat", ["CHAPTER 1: The boat"]),
        ("LISTEN TO ME: GO HOME.", ["LISTEN TO ME: GO HOME."]),
        (">> TOM: GO HOME.", ["GO HOME."]),
        ("TOM: GO.\nTOM: STAY.", ["GO.", "STAY."]),
        ("We go.\nMAN:\nWe stay.", ["We go.", "We stay."]),
        ("- We go. - We stay - for now.", ["We go.", "We stay - for now."]),
        ("♪ we rent a boat ♪\n♪ and sail away ♪", ["we rent a boat", "and sail away"]),
        ("♪ We rent a boat\nAnd sail away ♪", ["We rent a boat", "And sail away"]),
        ("♪ We rent a boat\nfor the day ♪", ["We rent a boat for the day"]),
        ("# we rent a boat\n# and sail away", ["we rent a boat", "and sail away"]),
        ("#1 is C#", ["#1 is C#"]),
    ],
)
def test_speakers_signs_and_songs_in_one_cue(cue, expected):
    assert segments(in_a_row(cue)) == expected


def test_the_lines_of_a_song_stay_in_their_cues():
    assert segments(in_a_row("♪ we rent a boat", "♪ and sail", "away ♪")) == [
        "we rent a boat",
        "and sail",
        "away",
    ]


@pytest.mark.parametrize(
    ("lang", "cues", "count"),
    [
        ("ar", ["أين أنت؟", "أنا هنا."], 2),
        ("ar", ["أنا هنا،", "في البيت."], 1),
        ("hi", ["मैं यहाँ हूँ।", "तुम कहाँ हो?"], 2),
        ("th", ["ฉันอยู่ที่นี่", "คุณอยู่ที่ไหน"], 2),
        ("ja", ["私は昨日、", "映画を見た。", "はい。"], 2),
    ],
)
def test_sentences_end_as_the_language_ends_them(lang, cues, count):
    assert len(segments(in_a_row(*cues), lang)) == count


@few
@given(
    st.lists(
        st.tuples(
            st.integers(0, 9), st.integers(0, 4), st.sampled_from(["{} on", "A {}.", "- {}", "{} and…"])
        ),
        max_size=6,
    )
)
def test_every_word_is_translated_once_whatever_the_times(cues):
    text = timed(*((a, a + b, form.format(f"w{n}")) for n, (a, b, form) in enumerate(cues)))
    output = " ".join(
        line for cue in read_document(translated(text).text, None, "").cues for line in cue.lines
    )
    assert [output.count(f"W{n}") for n in range(len(cues))] == [1] * len(cues)
