"""The sentences here are model-written and model-labelled."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.politeness import japanese_accuracy
from data_prep import politeness
from data_prep.common.errors import InputError
from data_prep.common.text import read_lines

ROOT = Path(__file__).parents[3]
COCOA = ROOT.parent / "shared" / "data" / "cocoa-en-ja"

needs_japanese = pytest.mark.skipif(
    not all(map(find_spec, ("sudachipy", "sudachidict_core"))), reason="the extra ja is absent"
)

SENTENCES = {
    "informal": [
        *("倉庫の鍵は見つからない。", "倉庫は寒くなかった。", "これが規則である。", "鍵を返しなさい。"),
        *(
            "倉庫に行くの？",
            "鍵は机の上よ。",
            "きれいな鍵ね。",
            "鍵はあるかい？",
            "鍵はどこ？",
            "これは僕の鍵。",
        ),
        *(
            "鍵を返せ！",
            "鍵を貸してくれ。",
            "鍵を貸して。",
            "鍵を貸して、ケン。",
            "鍵に触るな。",
            "鍵を探そう。",
        ),
        *(
            "鍵を返さなきゃ。",
            "鍵を捨てちゃダメ。",
            "鍵はあるでしょ？",
            "何探してんの？",
            "どこに置いたの、その鍵。",
        ),
        *("倉庫がますます狭くなる。", "倉庫で目を覚ました。", "掃除は三人でする。"),
        *("社長が倉庫にいらっしゃった。", "鍵がありませんと彼は言った。", "狭い倉庫ですが、鍵はある。"),
    ],
    "polite": [
        *("これは倉庫の鍵です。", "鍵があります。", "鍵を探しましょう。", "鍵はありませんでした。"),
        *("鍵を貸してください。", "鍵を貸して下さい。", "鍵はどこでしょうか？", "鍵はないと思います。"),
        *(
            "鍵をお願いします。",
            "倉庫を申し込みました。",
            "鍵を探しているんですが。",
            "どこですか、倉庫の鍵は？",
        ),
        *("鍵なんて知りませんってば！", "すみませんが、鍵がないので。"),
    ],
    "formal": [
        *(
            "鍵はこちらでございます。",
            "社長は倉庫にいらっしゃいます。",
            "鍵を拝見します。",
            "倉庫でお待ちください。",
        ),
        *(
            "倉庫へご案内します。",
            "鍵をお使いになりますか？",
            "鍵を貸していただけますか？",
            "鍵を探しております。",
        ),
        *("鍵を差し上げます。", "鍵を貸してくださいませんか？", "森と申します。", "いらっしゃいませ。"),
    ],
}
LINES = [
    *((level, line) for level, lines in SENTENCES.items() for line in lines),
    *(("unknown", line) for line in ("", " ", "。", "倉庫の鍵", "はい。", "ご住所は？", "12:30", "Hello!")),
    ("informal", "「鍵は『ここです』と聞きました」と彼は言った。"),
    ("informal", "彼は言った。「鍵はここです」"),
    ("informal", "鍵はここだ（予備もあります）。"),
    ("polite", "「鍵はここだ」と彼は言いました。"),
    ("polite", "「鍵はございません」と彼は言いました。"),
    ("polite", "「鍵はどこ？」「ここです」"),
    ("polite", "鍵がない。探してください。"),
    ("polite", "社長がいらっしゃった。鍵はここです。"),
    ("polite", "「鍵はここです"),
    ("polite", "鍵はここで\u200bす"),
    ("formal", "鍵はここです。すぐに伺います"),
]


def label(line, rules="default"):
    return politeness.label("ja", [line], rules=rules)[0]


def test_levels_and_rule_sets():
    assert politeness.levels("ja") == {"unknown": 0.5, "informal": 1.0, "polite": 1.5, "formal": 2.0}
    assert politeness.rule_sets("ja") == ("default", "paper")
    assert politeness.rule_sets("de") == ("default",)


@pytest.mark.parametrize(
    ("lang", "rules", "choices"),
    [("xx", "default", ".*de, .*ja.*"), ("ja", "papers", "default, paper"), ("de", "paper", "default")],
)
def test_unknown_settings(lang, rules, choices):
    with pytest.raises(InputError, match=f"choose from: {choices}$"):
        politeness.check(lang, rules)
    with pytest.raises(InputError, match=f"choose from: {choices}$"):
        politeness.label(lang, [], rules=rules)


@pytest.mark.parametrize("module", ["sudachipy", "sudachidict_core"])
def test_missing_dependencies(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    politeness.check("de")
    with pytest.raises(InputError, match=r'pip install sudachipy sudachidict-core.*pip install "\.\[ja\]"'):
        politeness.check("ja")


@needs_japanese
def test_check_leaves_spacy_alone():
    code = "import sys, data_prep.politeness as p; p.check('ja'); assert 'spacy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


@needs_japanese
@pytest.mark.parametrize(("level", "line"), LINES)
def test_default_rules(level, line):
    assert label(line) == level


@needs_japanese
@pytest.mark.parametrize(
    ("level", "line"),
    [
        ("informal", "これは鍵だ。"),
        ("polite", "これは鍵です。"),
        ("polite", "鍵をください。"),
        ("formal", "鍵を拝見します。"),
        ("formal", "鍵をご覧になりますか。"),
        # The paper's mistakes, which a reproduction keeps.
        ("polite", "鍵は見つからない。"),
        ("polite", "これが規則である。"),
        ("polite", "「鍵です」と彼は言った。"),
        ("formal", "鍵を頂く。"),
        ("unknown", "鍵を貸してください。"),
        ("unknown", "鍵を探す。"),
    ],
)
def test_paper_rules(level, line):
    assert label(line, "paper") == level


@needs_japanese
@pytest.mark.parametrize("rules", ["default", "paper"])
@pytest.mark.parametrize("filler", ["鍵と箱", "ﷺ", "「", "\ud800"], ids=ascii)
def test_lines_beyond_sudachis_limit(rules, filler):
    assert (
        label(filler * (2_000 if filler == "ﷺ" else 17_000 // len(filler)) + "。鍵です。", rules) == "polite"
    )


@needs_japanese
@given(
    st.lists(st.text(max_size=3) | st.sampled_from(["です", "ます", "お", "と", *'「」()"。…']), max_size=12)
)
def test_any_text_gets_a_level(pieces):
    for rules in politeness.rule_sets("ja"):
        assert label("".join(pieces), rules) in politeness.levels("ja")


@needs_japanese
@given(
    st.sampled_from(LINES), st.sampled_from([("と彼は言った。", "informal"), ("と言いました。", "polite")])
)
def test_the_main_clause_decides(quoted, frame):
    assert label(f"『{quoted[1].replace('『', '').replace('』', '')}』{frame[0]}") == frame[1]


@needs_japanese
@given(
    st.lists(
        st.sampled_from([line for lines in SENTENCES.values() for line in lines]), min_size=1, max_size=4
    )
)
def test_the_highest_sentence_decides(lines):
    assert label("".join(lines)) == max(politeness.label("ja", lines), key=politeness.levels("ja").get)


@needs_japanese
@pytest.mark.skipif(not COCOA.is_dir(), reason="../shared/data is absent")
@pytest.mark.parametrize("side", ["formal", "informal"])
def test_cocoa(side):
    assert japanese_accuracy(list(read_lines(COCOA / f"train.{side}.ja")), side) >= 0.95
