"""JSON catalogues."""

import json

import pytest
from catalogue_helpers import Capitals, translated, translations
from hypothesis import given, settings
from hypothesis import strategies as st

from fairseq_control import InputError, Result

pytest.importorskip("babel")


def test_only_the_strings_change():
    text = (
        '\ufeff{ "a\\"b" : {"x":"%s", "n": 1.50, "l": ["%s", null, "\\u0031", ""]},\r\n"x": "%s", "x": "%s"}'
    )
    words = ("save", "open", "go", "stop")
    assert translated(text % words, "en.json").text == text % tuple(map(str.upper, words))


VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["go", "", 'say "no"']),
    lambda x: st.lists(x, max_size=3) | st.dictionaries(st.text('a"\\é:,{', max_size=3), x, max_size=3),
    max_leaves=8,
)


@settings(max_examples=60)
@given(VALUES)
def test_any_structure_stays(value):
    expected = json.dumps([value]).replace("go", "GO").replace("say", "SAY").replace("no", "NO")
    assert json.dumps(translations([value])) == expected


def test_metadata_is_not_translated():
    arb = {"@@locale": "en", "hi": "Hi {name}", "@hi": {"description": "A greeting"}}
    assert translations(arb) == arb | {"@@locale": "de", "hi": "HI {name}"}
    chrome = {
        "message": "Hi $USER$",
        "description": "A greeting",
        "placeholders": {"user": {"example": "Al"}},
    }
    assert translations({"hi": chrome}) == {"hi": chrome | {"message": "HI $USER$"}}
    ordinary = {"error": {"message": "a", "description": "b"}, "ok": "c"}
    assert translations(ordinary) == {"error": {"message": "A", "description": "B"}, "ok": "C"}


def test_plural_keys_get_the_targets_forms():
    translator = Capitals("pl")
    text = '{\n  "f_one": "{{count}} file",\n  "f_other": "{{count}} files",\n  "the_other": "rest"\n}'
    members = [
        f'  "f_{x}": "{{{{count}}}} FILE{"S" * (x != "one")}",' for x in ("one", "few", "many", "other")
    ]
    assert translated(text, "en.json", translator).text.split("\n") == [
        "{",
        *members,
        '  "the_other": "REST"',
        "}",
    ]
    assert translator.model.seen == ["1 file", "2 files", "25 files", "25 files", "rest"]


def test_an_icu_message_gets_the_targets_forms():
    source = ["{n, plural, one {TOM's file} other {TOM's # files}}"]
    forms = " ".join(f"{x} {{TOM’S # FILES}}" for x in ("few", "many", "other"))
    assert translations(source, Capitals("pl")) == [f"{{n, plural, one {{TOM’S FILE}} {forms}}}"]
    assert translations(source, Capitals("ru")) == [f"{{n, plural, one {{TOM’S # FILES}} {forms}}}"]
    exact = ["{n, plural, =1 {'A' B} other {# B}}"]
    assert translations(exact) == exact


def test_existing_translations_stay(caplog):
    old = b'{"menu": {"save": "Sichern", "open": ""}, "gone": "Weg"}'
    result = translated('{"menu": {"open": "Open", "save": "Save"}}', "en.json", existing=old)
    assert result.text == '{"menu": {"open": "OPEN", "save": "Sichern"}}'
    assert "1 kept" in result.summary and "such as gone" in caplog.text


def test_a_string_that_fails_keeps_its_source():
    text = '{"a": {"b": "Hi {{name}}"}, "c": "{n, plural, one {x}", "d": "a \\ud800"}'
    answers = {"Hi {{name}}": "Hallo {{Name}}", "a \ud800": Result(error="not valid Unicode")}
    result = translated(text, "en.json", Capitals(answers=answers))
    assert result.text == text
    assert [x.number for x in result.review] == ["a.b", "c", "d"]
    assert result.failure == "could not translate 3 of the strings; they keep their text"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": "b",\n// a note\n}', "line 3: not valid JSON"),
        ('{"a": "b"}\n{"a": "c"}', "give --format jsonl"),
        ('"a"', "neither an object nor an array"),
        ("[" * 100_000, "nested too deeply"),
        ('{"@@locale": "fr"}', "has fr as its source"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        translated(text, "en.json")
