"""`translate --review`, `--strict` and `--encoding`."""

import csv
import json
from unittest import mock

import pytest
from helpers import control, write
from subtitle_helpers import in_a_row

from fairseq_control import Result, Translator
from fairseq_control.formats.spreadsheet import new_spreadsheet

RESULTS = {
    "Yes.": Result("Ja."),
    "=We go.": Result("Wir gehen.", free="Wir gehen; „jetzt“."),
    "Stay.": Result("Bleib", problems=("it did not end",)),
    "Bad.": Result(error="too long"),
}


@pytest.fixture
def known_results():
    def translate_segments(self, segments, *args):
        return [RESULTS[segment.text] for segment in segments]

    with mock.patch.object(Translator, "translate_segments", translate_segments):
        yield


def rows(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_review_of_lines(toy_model, known_results, tmp_path, capsys):
    with pytest.raises(SystemExit, match="could not translate 1 "):
        control("translate", toy_model, write(tmp_path / "in", RESULTS), "--review", tmp_path / "review.csv")
    assert rows(tmp_path / "review.csv") == [
        ["number", "time", "source", "before", "after", "reason"],
        ["2", "", "'=We go.", "Wir gehen; „jetzt“.", "Wir gehen.", "rephrased"],
        ["3", "", "Stay.", "", "Bleib", "it did not end"],
        ["4", "", "Bad.", "", "", "not translated: too long"],
    ]
    assert "1 of 4 lines rephrased, 2 reported" in capsys.readouterr().err


def test_strict_fails_on_a_problem_but_not_on_a_rephrasing(toy_model, known_results, tmp_path):
    (line,) = control(
        "translate", toy_model, write(tmp_path / "in.jsonl", ['{"text": "=We go."}']), "--strict"
    )
    assert json.loads(line) == {
        "text": "Wir gehen.",
        "score": 0,
        "rephrased": True,
        "free": "Wir gehen; „jetzt“.",
    }
    assert control("translate", toy_model, write(tmp_path / "in", ["Stay."])) == ["Bleib"]
    with pytest.raises(SystemExit, match="a problem was reported for 1 of the lines"):
        control("translate", toy_model, tmp_path / "in", "--strict")


def test_the_review_of_subtitles_in_an_old_encoding(toy_model, tmp_path):
    (film := tmp_path / "film.srt").write_bytes(in_a_row("We rent Zoë’s boat.").encode("cp1252"))
    with pytest.raises(SystemExit, match=r"line 3: not valid UTF-8.*--encoding"):
        control("translate", toy_model, film)
    flags = ["--encoding", "cp1252", "--cps", 1, "--no-fit", "--strict", "--review", tmp_path / "review.csv"]
    with pytest.raises(SystemExit, match="1 of the cues"):
        control("translate", toy_model, film, *flags)
    assert rows(tmp_path / "review.csv")[1][:3] == [
        "1",
        "00:00:00.000 --> 00:00:03.500",
        "We rent Zoë’s boat.",
    ]


def test_a_review_replaces_no_input_and_names_a_path_that_cannot_be_written(tmp_path):
    text = write(tmp_path / "in", ["Yes."])
    for review, message in [(text, "would overwrite"), (tmp_path / "no/a.csv", "cannot write .*no/a.csv")]:
        with pytest.raises(SystemExit, match=message):
            control("translate", "no-model", text, "--review", review)
    assert text.read_text() == "Yes.\n"


def test_a_spreadsheet_is_written_whole_or_not_at_all(tmp_path):
    path = write(tmp_path / "review.csv", ["old"])
    with pytest.raises(KeyboardInterrupt), new_spreadsheet(path) as write_row:
        write_row(["new"])
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old\n")
