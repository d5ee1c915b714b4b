"""JSON lines as input and output."""

import json

import pytest
from helpers import control, write
from hypothesis import given
from hypothesis import strategies as st
from translate_helpers import PIECES, few, texts

from fairseq_control import Budget
from fairseq_control.formats.json_lines import read_json_line
from fairseq_control.formats.lines import LineSettings
from fairseq_control.formats.stream import Stream
from fairseq_control.search.options import SearchOptions


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("ordinary") / "file"


def test_json_lines(translator, toy_model, tmp_path):
    text = "You need Anna's bike tomorrow."
    rows = [
        {"text": text, "id": 7},
        {"text": text, "politeness": "informal", "length": 1.2},
        {"text": text, "max_chars": 3},
    ]
    file = write(tmp_path / "in.jsonl", [*map(json.dumps, rows), ""])
    first, second, third, blank = map(
        json.loads, control("translate", toy_model, file, "--attr-weights", "politeness=polite")
    )
    assert (first["id"], first["text"]) == (7, translator.translate(text, politeness="polite"))
    assert second["text"] == translator.translate(text, politeness="informal", length=1.2)
    assert "does not fit" in third["problem"] and blank["text"] == ""
    (line,) = control("translate", toy_model, write(tmp_path / "in", [text]), "--nbest", 3)
    assert [x["text"] for x in json.loads(line)["nbest"]] == [x.text for x in translator.nbest(text, 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("We go.", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"text": "\\ud800"}', "not valid JSON"),
        ('["We go."]', "expected an object"),
        ('{"text": "We go.", "colour": 1}', "unknown attribute 'colour'"),
        ('{"text": "We go.", "max_chars": 1.5}', "max_chars must be"),
    ],
    ids=range(6),
)
def test_bad_json_lines_are_named(toy_model, tmp_path, line, message):
    with pytest.raises(SystemExit, match=f"in.jsonl, line 2: {message}"):
        control("translate", toy_model, write(tmp_path / "in.jsonl", ['{"text": ""}', line]))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts("polite", "oracle", *"1.:,= "),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=3,
)


KEYS = st.sampled_from(["id", "length", "politeness", "attr_weights", "max_chars", "isometric"])


@few
@given(texts(*PIECES), st.dictionaries(KEYS, VALUES, max_size=1))
def test_any_json_line_is_refused_or_answered(translator, scratch, text, fields):
    write(scratch, [json.dumps({"text": text, **fields})])
    ((line,),) = Stream(translator, scratch, LineSettings(keep=["boat"]), SearchOptions(1), "jsonl")
    answer = json.loads(line.text)
    assert answer.get("error") == line.error
    assert line.error or answer["text"].count("\n") == text.count("\n")


def test_an_indented_document_is_refused_with_one_message(toy_model, tmp_path):
    with pytest.raises(SystemExit, match="is a JSON document"):
        control(
            "translate", toy_model, write(tmp_path / "in.jsonl", [json.dumps([{"text": "Go."}], indent=2)])
        )


def test_a_deeply_nested_json_line_is_named(toy_model, tmp_path):
    with pytest.raises(SystemExit, match="line 1: not valid JSON"):
        control("translate", toy_model, write(tmp_path / "deep.jsonl", ["[" * 100_000 + "]" * 100_000]))


@pytest.mark.parametrize(
    ("fields", "command_line", "expected"),
    [
        ({"isometric": False}, {"max_chars": 9}, Budget(0, 9)),
        ({"isometric": False}, {"isometric": True}, None),
        ({"isometric": True}, {"max_chars": 9}, Budget(18, 22, False)),
        ({"max_chars": 5}, {"isometric": True}, Budget(0, 5)),
        ({"max_chars": 5.0}, {}, Budget(0, 5)),
        ({"max_chars": None}, {"max_chars": 9}, None),
        ({"max_chars": None}, {"isometric": True}, Budget(18, 22, False)),
    ],
)
def test_a_field_overrides_only_what_it_contradicts(translator, fields, command_line, expected):
    line = json.dumps({"text": "a" * 20, **fields})
    (segment,) = read_json_line(line, LineSettings(**command_line), translator.parser)
    assert segment.budget == expected
