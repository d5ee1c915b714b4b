"""Files that must not be translated as lines, and lists of terms."""

import pytest
from helpers import control, write

from fairseq_control import InputError
from fairseq_control.formats.recognition import check_is_text, format_of
from fairseq_control.formats.terms import read_terms


@pytest.mark.parametrize(
    "name", ["a.mo", "a.TMX", "a.html", "a.ttml", "a.docx", "a.pdf", "a.csv.gz", "a.yml"]
)
def test_an_unread_format_is_refused_before_the_model_loads(name):
    with pytest.raises(SystemExit, match=f"{name}: .* does not read.*--format text"):
        control("translate", "no-model", name)


@pytest.mark.parametrize("text", ['{\n "text": "Go."\n}', '{"save": "Save"}', '[{"text": "Go."}]'])
def test_a_json_document_is_not_json_lines(tmp_path, text):
    assert format_of(write(tmp_path / "en.json", [text]), "UTF-8") == "json"
    assert format_of(write(tmp_path / "en.json", ["", '{"id": 1, "text": "Go."}']), "UTF-8") == "jsonl"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('# A title\n#, fuzzy\n\nmsgid ""', "line 4: this looks like a PO"),
        ('<?xml version="1.0"?>', "XML"),
        ('<?xml version="1.0"?>\n<xliff version="2.0">', "give --format xliff"),
        ("\n<!DOCTYPE html>", "HTML"),
        ('<tt xmlns="x">', "XML"),
        ('{\n  "save-as": "Save as"\n}', "JSON document"),
        ('[\n  "Save",\n  "Open"\n]', "JSON document"),
        ('{"text": "Go."}', "give --format jsonl"),
        ("%PDF-1.7", "PDF"),
        ("[Script Info]", "give --format ass"),
        ("{1}{25}Go.", "MicroDVD"),
    ],
)
def test_content_shows_a_format_without_an_ending(text, kind):
    with pytest.raises(InputError, match=kind):
        check_is_text(text.split("\n"), "file")


def test_ordinary_lines_are_text_and_the_format_can_be_forced(translator, toy_model, tmp_path):
    for line in [
        "{name} left.",
        "[laughs] No.",
        "<b>Go</b>",
        "# A title",
        "10:30 is late.",
        '["No," he said]',
    ]:
        check_is_text([line], "file")
    file = write(tmp_path / "a.csv", ['msgid "boat"'])
    assert control("translate", toy_model, file, "--format", "text") == [translator.translate('msgid "boat"')]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.txt", ["Tom", "boat\tBoot"]),
        ("a.csv", ["Tom,", "boat, Boot"]),
        ("a.csv", ['"boat";"Boot"']),
        ("a.txt", ["car,Auto", "boat,Boot"]),
        ("a.txt", ["car = Auto", "boat = Boot"]),
    ],
)
def test_a_term_list_with_two_columns_is_refused(tmp_path, name, lines):
    with pytest.raises(InputError, match=r"line \d: this has several columns"):
        read_terms(write(tmp_path / name, lines))


@pytest.mark.parametrize(
    ("name", "lines"), [("a.txt", ["Acme, Inc.\t", "", " Tom"]), ("a.csv", ['"Acme, Inc.";', ";", "Tom;"])]
)
def test_a_term_list_with_one_column(tmp_path, name, lines):
    assert read_terms(write(tmp_path / name, lines)) == ["Acme, Inc.", "Tom"]
