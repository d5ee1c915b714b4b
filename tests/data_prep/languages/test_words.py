import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.common.errors import InputError
from data_prep.languages.words import bleu_tokenizer, split_words

needs_japanese = pytest.mark.skipif(
    not all(map(find_spec, ("sudachipy", "sudachidict_core", "MeCab", "ipadic"))),
    reason="the extra ja is absent",
)


def test_other_languages_are_unchanged():
    lines = ["Komm  her!\u00a0", "", "猫が好き"]
    assert split_words("de", lines) == lines
    assert [bleu_tokenizer(lang) for lang in ("de", "zh")] == ["13a", "zh"]


def test_unspaced_languages_without_an_analyser_are_split_into_characters():
    assert split_words("zh-CN", ["Tom有12只猫。"]) == ["Tom 有 12 只 猫 。"]
    assert split_words("th", ["ไม่ดี"]) == ["ไ ม่ ดี"]


@needs_japanese
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("猫が好きです。", "猫 が 好き です 。"),
        (" 猫\u3000と\t犬 ", "猫 と 犬"),
        ("え…", "え …"),
        ("猫\ud800", "猫 \ufffd"),
        ("", ""),
    ],
)
def test_japanese(line, words):
    assert split_words("ja", [line]) == [words]


@needs_japanese
def test_long_lines_are_cut_between_words():
    assert split_words("ja", ["猫が好きです。" * 3000]) == [" ".join(["猫 が 好き です 。"] * 3000)]


@needs_japanese
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("猫がすき。…㍿ﷺｶﾞ \u3000\n")))
def test_only_spacing_changes(line):
    (words,) = split_words("ja", [line])
    assert words.replace(" ", "") == "".join(line.split())
    assert words == " ".join(words.split())


@needs_japanese
def test_japanese_bleu_tokenizer_loads():
    from sacrebleu import BLEU

    assert BLEU(tokenize=bleu_tokenizer("ja")).tokenizer("猫が好き") == "猫 が 好き"


def test_missing_mecab(monkeypatch):
    monkeypatch.setitem(sys.modules, "MeCab", None)
    with pytest.raises(InputError, match=r'pip install .*"sacrebleu\[ja\]"'):
        bleu_tokenizer("ja")


def test_import_leaves_spacy_alone():
    code = "import sys, data_prep.languages.words; assert 'spacy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])
