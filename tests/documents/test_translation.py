"""`translate_document`, and the command that calls it."""

import csv
import gzip
import json
import sys
from unittest import mock

import pytest
from catalogue_helpers import Capitals, translated
from helpers import control, write

from fairseq_control import InputError, Translator


@pytest.fixture
def capitals():
    pytest.importorskip("babel")
    with mock.patch.object(Translator, "load", return_value=Capitals()) as load:
        yield load.return_value


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ('# A\r\n\r\nmsgid "a"\r\nmsgstr ""', "po"),
        ('{"a": "b"}', "json"),
        ("<xliff><file/></xliff>", "xliff"),
    ],
)
def test_the_content_shows_the_format(capitals, text, format):
    assert translated("\ufeff" + text, "upload").format == format


def test_other_files_are_refused():
    with pytest.raises(InputError, match=r"a\.txt is not subtitles or a catalogue"):
        translated("Hello.", "a.txt")
    with pytest.raises(InputError, match="line 2: not valid UTF-8"):
        translated(b'[\n"\xe9"]', "a.json")


def test_a_missing_extra_is_named():
    absent = {"fairseq_control.catalogues.translation": None}
    with mock.patch.dict(sys.modules, absent), pytest.raises(InputError, match=r"\[catalogues\]"):
        translated("[]", "a.json")


def test_a_long_line_of_json_is_read_with_progress(capitals, tmp_path):
    text = json.dumps({"k" * 1000 + str(n): "1" for n in range(1001)})
    progress = mock.Mock()
    translated(text, "en.json", progress=progress)
    assert progress.call_args_list == [mock.call(1000, 1001), mock.call(1001, 1001)]
    assert control("translate", "model", write(tmp_path / "en.json", [text])) == [text]


def test_the_command_reviews_a_catalogue(capitals, tmp_path, capsys):
    (file := tmp_path / "a.POT.gz").write_bytes(gzip.compress(b'#, max-length:2\nmsgid "Save"\nmsgstr ""\n'))
    assert control("translate", "model", file)[-3:] == [
        "#, fuzzy, max-length:2",
        'msgid "Save"',
        'msgstr "SAVE"',
    ]
    assert "1 strings translated, 0 kept; 0 rephrased, 1 reported" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="reported for 1 of the strings"):
        control("translate", "model", file, "--strict", "--review", tmp_path / "review.csv")
    rows = list(csv.reader((tmp_path / "review.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1:] == [["line 2", "", "Save", "", "SAVE", "does not fit: 4 characters for 2"]]


def test_the_command_keeps_existing_json(capitals, tmp_path):
    new, old = (
        write(tmp_path / "en.json", ['{"a": "x", "b": "y"}']),
        write(tmp_path / "de.json", ['{"a": "z"}']),
    )
    assert control("translate", "model", new, "--existing", old) == ['{"a": "z", "b": "Y"}']


@pytest.mark.parametrize("flags", [["--cps", 1], ["--nbest", 2], ["--existing", "de.json"]])
def test_a_setting_for_another_format_is_refused(flags):
    with pytest.raises(SystemExit, match=f"{flags[0]} is for"):
        control("translate", "no-model", "a.po", *flags)
