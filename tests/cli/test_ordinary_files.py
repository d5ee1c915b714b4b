"""Files as people save them, arbitrary input for each parser, and input near and past the limits."""

import json
import shutil
import unicodedata
from contextlib import suppress

import numpy as np
import pytest
from helpers import control, write
from hypothesis import given, settings
from hypothesis import strategies as st

from data_prep.annotate.labels import LabelReader, as_label, read_labels
from data_prep.common.text import MAX_LINE_BYTES, read_lines
from fairseq_control import InputError, Translator
from fairseq_control.evaluation.human.sheets import read_sheet
from fairseq_control.formats.lines import Stream
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.protection import Protection
from fairseq_control.translate.sentences import split_sentences
from fairseq_control.translate.terms import occurring, whole_words

few = settings(max_examples=60)
SOURCES = ["You need Zoë's bike tomorrow.", "We rent Tom's boat soon."]
TARGETS = ["Sie brauchen morgen Zoës Fahrrad.", "Wir mieten in Kürze Toms Boot."]
TIMES = "00:00:01,000 --> 00:00:04,000"
CUE = f"1\n{TIMES}\n{SOURCES[1]}\n\n"
FORMS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last line feed": lambda text: text.rstrip("\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
PIECES = [
    *("We rent", "boat", "TOM: ", "Zoë", "Mr.", "1,000", "5 €", "AT&T", "{x}", "%s", "www.a.de", "😀", "船"),
    *("<i>", "</i>", "<v Tom>", "{\\an8}", "&amp;", "...", "- ", ">>", "♪", "\u200e", "\ufeff", "\u2028"),
    *" \n\r\t.!?,:\"'’()[]<>—\\",
]


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@pytest.fixture(scope="module")
def translator(toy_model):
    return Translator.load(toy_model, threads=1)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("ordinary") / "file"


@pytest.fixture(scope="module")
def subtitles():
    pytest.importorskip("srt")
    pytest.importorskip("webvtt")
    from fairseq_control.subtitles import translation

    return translation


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

    assert translated("Entwürfe 船 (copy 2)", FORMS[form]) == translated("clean", str)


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
    with suppress(InputError):
        ((lines, _),) = Stream(translator, scratch, [{}], SearchOptions(1), keep=["boat"], format="jsonl")
        (line,) = lines
        assert json.loads(line)["text"].count("\n") == text.count("\n")


@few
@given(st.lists(texts(*PIECES), min_size=1, max_size=3), st.sampled_from(["srt", "vtt"]))
def test_any_markup_is_refused_or_keeps_its_cues(translator, subtitles, cues, format):
    head, times = ("", TIMES) if format == "srt" else ("WEBVTT\n\n", TIMES.replace(",", "."))
    text = head + "".join(f"{n}\n{times}\n{cue}\n\n" for n, cue in enumerate(cues, start=1))
    with suppress(InputError):
        result = subtitles.translate_subtitles(translator, text, format=format, fit=False, beam=1)
        assert result.cues == result.text.count(times) == len(cues)


@pytest.mark.parametrize("text", [CUE.replace("00:00:04", "99999999999:00:04"), "1" * 5000 + CUE], ids=len)
def test_a_huge_number_in_subtitles_is_refused(translator, subtitles, text):
    with pytest.raises(InputError):
        subtitles.translate_subtitles(translator, text)


def test_a_run_of_digits_is_no_subtitle_file(translator, subtitles):
    with pytest.raises(InputError):
        subtitles.translate_subtitles(translator, "1" * 700)


def test_a_run_of_dots_ends_one_sentence():
    text = "Wait" + "." * 14_000
    assert split_sentences(text, "en", "de") == [("", text)]


def test_a_long_list_of_terms_matches_whole_words():
    assert whole_words(f"term{n}" for n in range(1000)).findall("term12 term1234") == ["term12"]


@few
@given(texts("Tom", "é", "s", "船", "は", "・", " ", "1"), st.sampled_from(["", "s?"]))
def test_a_pattern_for_one_text_finds_what_the_general_one_does(text, ending):
    terms = ["Tom", "船", "1"]
    assert whole_words(terms, text, ending).split(text) == whole_words(terms, None, ending).split(text)


@given(texts("Tom", "’s", "'s", "é", "船", " ", "-", "C++", "1"))
def test_a_glossary_keeps_the_terms_that_a_text_has(text):
    terms = ["Tom", "Tom's", "Tom 1", "Tomé", "船", "C++", "-", "Mary"]
    kept = occurring(terms, [text])
    assert "Mary" not in kept and whole_words(kept).findall(text) == whole_words(terms).findall(text)


def test_a_term_that_repeats_is_kept_each_time(translator):
    disguise = next(Protection(translator.vocabulary.source, ["boat"]).disguises("boat " * 3000))
    assert disguise.undo(disguise.text).split() == ["boat"] * 3000
    assert disguise.undo(disguise.text.partition(" ")[2]) is None


def test_the_longest_line(tmp_path):
    assert len(next(read_lines(write(tmp_path / "under", ["a" * (MAX_LINE_BYTES - 1)])))) == 999_999
    with pytest.raises(InputError, match="line 2: longer than"):
        list(read_lines(write(tmp_path / "over", ["a", "a" * 10 * MAX_LINE_BYTES])))


def test_python_has_the_limit_on_a_line_too(translator):
    with pytest.raises(InputError, match="longer than"):
        translator.translate("a" + " " * MAX_LINE_BYTES)


@pytest.mark.parametrize("flag", ["--beam", "--nbest"])
def test_too_wide_a_search_is_refused(toy_model, tmp_path, flag):
    with pytest.raises(SystemExit, match="from 1 to 100"):
        control("translate", toy_model, write(tmp_path / "text", SOURCES), flag, 2_000_000_000)


def test_a_deeply_nested_json_line_is_named(toy_model, tmp_path):
    with pytest.raises(SystemExit, match="line 1: not valid JSON"):
        control("translate", toy_model, write(tmp_path / "deep.jsonl", ["[" * 100_000 + "]" * 100_000]))


def test_a_deeply_nested_config_is_named(toy_model, tmp_path):
    write(shutil.copytree(toy_model, tmp_path / "model") / "config.json", ["[" * 100_000 + "]" * 100_000])
    with pytest.raises(InputError, match=r"config\.json is damaged"):
        Translator.load(tmp_path / "model")
