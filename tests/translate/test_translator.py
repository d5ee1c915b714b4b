"""The Python interface."""

from unittest import mock

import numpy as np
import pytest
from helpers import control, write

from data_prep.common.text import MAX_LINE_BYTES
from fairseq_control import Budget, InputError, Segment
from fairseq_control.search.beam import is_stopped
from fairseq_control.search.options import Stops
from fairseq_control.translate.fitting.sentence import REWORDED


def test_paragraphs_are_translated_by_sentence(translator, sources):
    a, b, c = translator.translate(sources[:3], length=1.1)
    assert translator.translate("{}  {}\n\n{}".format(*sources), length=1.1) == f"{a} {b}\n\n{c}"
    found, firsts = translator.nbest(" ".join(sources[:2]), 3), translator.nbest(sources[:2], 3)
    assert found[0].text == f"{firsts[0][0].text} {firsts[1][0].text}"
    assert len({x.text for x in found}) == 3 and found == sorted(found, key=lambda x: -x.score)


def test_several_requests_in_one_call(translator, toy_model, toy_corpus, sources):
    expected = [translator.translate(sources, politeness="polite"), translator.translate(sources, length=1.2)]
    assert translator.variants(sources, [{"politeness": "polite"}, "length=1.2"]) == expected
    flags = ["--attr-weights", "politeness=polite", "--attr-weights", "length=1.2"]
    assert control("translate", toy_model, toy_corpus / "test.en", *flags) == list(
        map("\t".join, zip(*expected, strict=True))
    )


def test_equal_lines_are_encoded_once_whatever_their_requests(translator):
    lines, levels = ["You need Tom's car now."] * 4, ["polite", "informal"] * 2
    with mock.patch.object(translator.backend, "open", wraps=translator.backend.open) as opened:
        found = translator.translate(lines, politeness=levels)
    assert sum(len(call.args[0]) for call in opened.call_args_list) == 1
    assert found == [translator.translate(lines[0], politeness=level) for level in levels]


def test_only_a_loop_is_stopped_early():
    tokens = np.array([[5, 6] * 10, list(range(5, 25)), [5, 6] * 10])
    stops = Stops(always=np.array([200, 200, 200]), if_looping=np.array([15, 15, 21]))
    assert is_stopped(tokens, stops, np.arange(3)).tolist() == [True, False, False]


def test_python_has_the_limit_on_a_line_too(translator):
    with pytest.raises(InputError, match="longer than"):
        translator.translate("a" + " " * MAX_LINE_BYTES)


@pytest.mark.parametrize(
    "fields", [{"text": None}, {"request": "length=1"}, {"request": {"length": 1}}, {"budget": 20}], ids=str
)
def test_a_segment_refuses_a_field_of_another_type(fields):
    with pytest.raises(InputError, match=f"a segment's {next(iter(fields))}"):
        Segment(**{"text": "Hi."} | fields)


def test_a_line_that_a_percentage_changed_is_reported(translator, sources):
    free, short = (translator.nbest(sources, 1, request) for request in ("", "length=75%"))
    is_changed = [x[0].text != y[0].text for x, y in zip(free, short, strict=True)]
    assert any(is_changed)
    assert ["meaning is not checked" in (x[0].problem or "") for x in short] == is_changed


def test_an_error_belongs_to_its_segment(translator, sources):
    oracle = translator.parser.parse("length=oracle")
    segments = [
        Segment(sources[0], id="first"),
        Segment("car " * 2000, id="long"),
        Segment(sources[0], oracle),
        Segment("We \ud800"),
        Segment(sources[1], oracle, reference="Wir mieten ein Boot."),
    ]
    first, long, unmeasured, broken, last = translator.translate_segments(segments)
    assert (first.id, first.text, first.error) == ("first", translator.translate(sources[0]), None)
    assert (long.id, long.text, long.nbest) == ("long", "", []) and "2000 subwords" in long.error
    assert "oracle needs references" in unmeasured.error and "not valid Unicode" in broken.error
    assert last.text == translator.translate(sources[1], "length=oracle", references="Wir mieten ein Boot.")
    with pytest.raises(InputError, match="text 2: a sentence has 2000 subwords"):
        translator.translate([sources[0], "car " * 2000])


def test_segments_with_one_text_keep_their_own_budgets_and_terms(translator):
    text, long = "We rent Tom's boat soon.", translator.parser.parse("length=1.3")
    free = translator.translate(text, length=1.3)
    fitted, plain, kept = translator.translate_segments(
        [Segment(text, long, Budget(0, len(free) - 1)), Segment(text, long), Segment(text, keep="boat")]
    )
    assert len(fitted.text) < len(free) and fitted.free == free and set(fitted.problems) <= {REWORDED}
    assert (plain.text, plain.free) == (free, None)
    assert "boat" in kept.text and "boat" not in free


def test_several_requests_share_one_encoding(translator, sources):
    texts = list(dict.fromkeys(sources))[:10]
    with mock.patch.object(translator.backend, "open", wraps=translator.backend.open) as opened:
        translator.variants(texts, ["", "length=0.9", "length=1.2", "politeness=polite"])
    assert sum(len(call.args[0]) for call in opened.call_args_list) == len(texts)


def test_an_nbest_entry_unpacks(translator):
    (text, score, problem), *others = translator.nbest("We rent Tom's boat soon.", 3)
    assert text.endswith(".") and problem is None and [x.score < score for x in others] == [True, True]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ({"title": "We go."}, {}, "not a dict"),
        (b"We go.", {}, "text 1 is not a string"),
        ("We go.", {"length": {"We go.": 1}}, "length is one value or a list"),
        ("We go.", {"length": "0,9"}, "decimal point"),
        ("We go.", {"politeness": "polite,length=1.2"}, "unknown level"),
        ("We go.", {"attr_weights": 0.9}, "attr_weights is a string"),
    ],
)
def test_wrong_arguments_are_refused(translator, texts, options, message):
    with pytest.raises(InputError, match=message):
        translator.translate(texts, **options)


def test_the_languages_and_revision_reach_the_model(toy_model, tmp_path):
    text = write(tmp_path / "in", ["We go."])
    assert control("translate", toy_model, "-s", "EN", "-t", "de-AT", text) == control(
        "translate", toy_model, text
    )
    for flags, message in [
        (["-s", "ja"], "ja"),
        (["-t", "fr"], "fr"),
        (["--revision", "main"], "--revision"),
    ]:
        with pytest.raises(SystemExit, match=rf"{message}\b"):
            control("translate", toy_model, text, *flags)
