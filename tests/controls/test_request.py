"""The request language."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep import politeness
from data_prep.annotate.annotator import describe
from fairseq_control import InputError
from fairseq_control.controls.dials import Dials, bucket_of
from fairseq_control.controls.request import DialValue, RequestParser
from fairseq_control.controls.values import resolve

LENGTH = describe("length", np.linspace(0.5, 2, 1001), {})
POLITENESS = describe("politeness", np.array([0.5, 1, 1.5]), politeness.levels("de"))
ORDER = describe("monotonicity", np.linspace(0, 0.4, 1001), {})
ADD = Dials("add", [LENGTH, POLITENESS, ORDER])
CONTINUOUS = replace(ADD, continuous=["politeness"])
TAG, TAG_INV = replace(ADD, method="tag"), replace(ADD, method="tag_inv")
NAN = float("nan")


def controls(text, dials=ADD):
    references = {"length": [1.2], "politeness": [1.5], "monotonicity": [NAN]}
    return resolve(dials, [RequestParser(dials).parse(text)], references.get, lambda _: np.array([1.5]))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", [[NAN, 1], [NAN, 1], [NAN, 1]]),
        ("neutral", [[NAN, 1], [NAN, 1], [NAN, 1]]),
        ("oracle", [[1.2, 1], [1.5, 1], [NAN, 1]]),
        ("length=0.9,monotonicity=0", [[0.9, 1], [NAN, 1], [0, 1]]),
        ("length=oracle:0.5", [[0.6, 1], [NAN, 1], [NAN, 1]]),
        ("length=neutral:0.8", [[1.2, 1], [NAN, 1], [NAN, 1]]),
        (" Politeness = Polite : 1.3 ,", [[NAN, 1], [1, 1.3], [NAN, 1]]),
        ("politeness=unknown", [[NAN, 1], [0.5, 1], [NAN, 1]]),
        ("length=neutral,oracle", [[NAN, 1], [1.5, 1], [NAN, 1]]),
    ],
)
def test_requests_become_controls(text, expected):
    np.testing.assert_allclose(controls(text), expected)


def test_a_single_politeness_vector_takes_levels_and_raw_weights():
    assert controls("politeness=informal", CONTINUOUS)[1, 0] == 1.5
    assert controls("politeness=1.9", CONTINUOUS)[1, 0] == 1.9


def test_buckets_have_equal_mass_and_shifts_clip():
    assert np.bincount(bucket_of(LENGTH, np.linspace(0.5, 2, 1000))).tolist() == [200] * 5
    assert len(set(bucket_of(ORDER, np.linspace(0, 0.4, 100)))) == 3
    shifted = [bucket_of(LENGTH, controls(f"length=oracle{k:+}", TAG_INV)[0, 0]) for k in range(-4, 5)]
    assert shifted == [0, 0, 0, 1, 2, 3, 4, 4, 4]


@pytest.mark.parametrize(
    ("dials", "text", "message"),
    [
        (ADD, "colour=red", "unknown attribute 'colour'; this model has: length, politeness, monotonicity"),
        (ADD, "politeness=rude", "unknown level 'rude'; choose from unknown, polite, informal"),
        (ADD, "politeness=1.0", "unknown level"),
        (ADD, "length=nan", "not NaN"),
        (ADD, "length=inf", "must be from 0"),
        (ADD, "length=-1", "must be from 0"),
        (ADD, "length=0", "above 0"),
        (ADD, "politeness=polite:-1", "must be from 0"),
        (ADD, "length=short", "expected a number"),
        (ADD, "length=0,9", "write a decimal point, as in 0.9"),
        (ADD, "length=1:", "a number after the colon"),
        (ADD, "length=1,length=1", "length is given twice"),
        (ADD, "oracle,neutral", "given twice"),
        (ADD, "length=9", "training range, 0.501 to 2"),
        (ADD, "length=oracle:0.1", "training range"),
        (ADD, "monotonicity=0.9", "training range"),
        (ADD, "politeness=polite:20", "accepts 0 to 3"),
        (ADD, "monotonicity=neutral:0.5", "only length"),
        (ADD, "length=oracle+1", "only a tag model"),
        (CONTINUOUS, "politeness=polite:1.3", "not a factor"),
        (TAG_INV, "politeness=polite:1.3", "a tag has no strength"),
        (TAG, "", "no neutral mode"),
        (TAG, "length=0.9", "give politeness a value"),
        (TAG, "oracle,length=neutral:0.9", "no neutral mode"),
    ],
)
def test_bad_requests_are_refused_with_their_cause(dials, text, message):
    with pytest.raises(InputError, match=message):
        RequestParser(dials).parse(text)


def test_an_option_lifts_the_range():
    assert RequestParser(ADD, allow_out_of_range=True).parse("length=9") == {"length": DialValue(9)}


def test_a_file_names_its_bad_line(tmp_path):
    (tmp_path / "requests").write_bytes(b"\xef\xbb\xbflength=1\r\n\r\nlength=x\r\n")
    with pytest.raises(InputError, match="requests, line 3: length=x"):
        list(RequestParser(ADD).parse_file(tmp_path / "requests"))


WORDS = [
    *ADD.names,
    "oracle",
    "neutral",
    "polite",
    "=",
    ":",
    ",",
    " ",
    "+",
    "-",
    "1",
    "0",
    ".",
    "e",
    "nan",
    "²",
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(WORDS), max_size=8).map("".join) | st.text(),
    st.sampled_from([ADD, CONTINUOUS, TAG_INV]),
)
def test_any_text_is_refused_or_gives_usable_controls(text, dials):
    try:
        result = controls(text, dials)
    except InputError:
        return
    assert not np.isinf(result).any()
    assert not (result < 0).any()
    assert result[0, 0] != 0


@given(st.floats(0.5, 2), st.sampled_from(["polite", "Informal:1.3", None]))
def test_values_by_name_mean_what_the_written_request_does(length, level):
    named = RequestParser(ADD).parse(values=[("length", length), ("Politeness", level)])
    assert named == RequestParser(ADD).parse(f"length={length},politeness={level or 'neutral'}")
    assert named["length"] == DialValue(length)
