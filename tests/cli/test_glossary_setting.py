"""`translate --glossary` reaches the segments of every format."""

import json
from unittest import mock

import pytest
from helpers import ROOT, control, write
from subtitle_helpers import in_a_row

from fairseq_control.translate.drafts import Drafter

MODEL = ROOT / "tests/formats/1/model"


def glossaries(file, *flags):
    """The glossary of each segment that is translated."""
    with mock.patch.object(Drafter, "passages", autospec=True, side_effect=Drafter.passages) as passages:
        control("translate", MODEL, file, "--threads", 1, *flags)
    return [segment.glossary for segment in passages.call_args_list[0].args[1]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "A car."),
        ("a.jsonl", '{"text": "A car."}'),
        ("a.srt", in_a_row("A car.")),
        ("a.json", '["A car."]'),
    ],
    ids=["text", "jsonl", "srt", "json"],
)
def test_each_format_takes_a_glossary(tmp_path, name, text):
    if name == "a.json":
        pytest.importorskip("babel")
    terms = write(tmp_path / "terms.csv", ["de;en", "Wagen;car"])
    assert glossaries(write(tmp_path / name, [text]), "--glossary", terms) == [{"car": "Wagen"}]


def test_a_json_line_may_have_its_own_glossary_but_names_no_file(tmp_path):
    terms = write(tmp_path / "terms.tsv", ["car\tWagen"])
    file = write(tmp_path / "a.jsonl", ['{"text": "A car.", "glossary": {"car": "Auto"}}'])
    assert glossaries(file, "--glossary", terms) == [{"car": "Auto"}]
    with pytest.raises(SystemExit, match="glossary is an object"):
        glossaries(write(file, [json.dumps({"text": "A car.", "glossary": str(terms)})]))
