"""Files as people save them, arbitrary input for each parser, and input near and past the limits."""

import json
import shutil
import unicodedata
from contextlib import suppress

import numpy as np
import pytest
from helpers import control, write
from hypothesis import given
from hypothesis import strategies as st
from translate_helpers import few, texts

from data_prep.annotate.labels import LabelReader, as_label, read_labels
from data_prep.common.text import MAX_LINE_BYTES, read_lines
from fairseq_control import InputError, Translator
from fairseq_control.evaluation.human.sheets import read_sheet

SOURCES = ["You need Zoë's bike tomorrow.", "We rent Tom's boat soon."]
TARGETS = ["Sie brauchen morgen Zoës Fahrrad.", "Wir mieten in Kürze Toms Boot."]
FORMS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last line feed": lambda text: text.rstrip("\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("ordinary") / "file"


def saved(path, lines, form):
    path.write_bytes(form("".join(f"{line}\n" for line in lines)).encode())
    return path


@pytest.mark.parametrize("form", FORMS)
def test_the_files_of_translate_in_any_form(toy_model, tmp_path, form):
    def translated(name, form):
        (folder := tmp_path / name).mkdir()
        return control(
            *("translate", toy_model, saved(folder / "text", SOURCES, form), "--threads", 1),
            *("--attr-file", saved(folder / "requests", ["length=oracle", "politeness=polite"], form)),
            *("--references", saved(folder / "references", TARGETS, form)),
            *("--keep-file", saved(folder / "terms", ["Zoë's bike", "boat"], form)),
        )

    kept = " \t" if form == "trailing spaces" else ""  # a text's own white space comes through
    assert translated("Entwürfe 船 (copy 2)", FORMS[form]) == [
        line + kept for line in translated("clean", str)
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("labels", [["médical", "", "chat room"], ["-1.5", "", "2e3"]])
def test_labels_in_any_form(tmp_path, labels, form):
    found = read_labels(saved(tmp_path / "labels", labels, FORMS[form]), 3, tmp_path)
    np.testing.assert_equal(list(map(as_label, found)), list(map(as_label, labels)))


@pytest.mark.parametrize(("text", "number"), [('"1.5"', 1.5), ("−2", -2), ("35%", 0.35)])
def test_a_number_from_a_spreadsheet_does_not_become_a_level(text, number):
    reader = LabelReader("x", {})
    with suppress(InputError):
        assert reader.value(text) == number
    assert not reader.levels


def test_a_score_does_not_depend_on_how_accents_are_stored(tmp_path):
    output = saved(tmp_path / "output", TARGETS, FORMS["decomposed"])
    found = control("score", "chrf", output, "--reference", write(tmp_path / "reference", TARGETS))
    assert json.loads("".join(found))["systems"][0]["score"] == 100


def test_windows_files_that_were_joined(tmp_path):
    (tmp_path / "joined").write_bytes(FORMS["windows"]("legal\n").encode() * 2)
    assert list(read_lines(tmp_path / "joined")) == ["legal", "legal"]


@few
@given(st.lists(texts(*"aÉ1.-e_, \t=", "nan", "inf", "oracle", "1e99", "٣"), max_size=6))
def test_any_labels_are_refused_or_give_a_value_each(labels):
    reader = LabelReader("x", {})
    with suppress(InputError):
        values = reader.read(labels, "file")
        reader.settle([values])
        assert len(values) == len(labels) and not np.isinf(values).any()
        np.testing.assert_equal(reader.read(labels, "file"), values)


@few
@given(st.sampled_from(["", "item,answer\n", "item;answer\r"]), texts(*',;\t"\n\r A\0é', "item", "answer"))
def test_any_sheet_is_refused_or_read(scratch, header, rows):
    scratch.write_bytes((header + rows).encode())
    with suppress(InputError):
        assert all(row.item or row.answer for row in read_sheet(scratch))


def test_the_longest_line(tmp_path):
    assert len(next(read_lines(write(tmp_path / "under", ["a" * (MAX_LINE_BYTES - 1)])))) == 999_999
    with pytest.raises(InputError, match="line 2: longer than"):
        list(read_lines(write(tmp_path / "over", ["a", "a" * 10 * MAX_LINE_BYTES])))


@pytest.mark.parametrize("flag", ["--beam", "--nbest"])
def test_too_wide_a_search_is_refused(toy_model, tmp_path, flag):
    with pytest.raises(SystemExit, match="from 1 to 100"):
        control("translate", toy_model, write(tmp_path / "text", SOURCES), flag, 2_000_000_000)


def test_a_deeply_nested_config_is_named(toy_model, tmp_path):
    write(shutil.copytree(toy_model, tmp_path / "model") / "config.json", ["[" * 100_000 + "]" * 100_000])
    with pytest.raises(InputError, match=r"config\.json is damaged"):
        Translator.load(tmp_path / "model")
