"""The report's tables as CSV and LaTeX."""

import re

import pytest
from helpers import read
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control.evaluation.report.latex_table import ESCAPES, escape
from fairseq_control.evaluation.report.page import Part, digits_to_show, write_report
from tests.evaluation.helpers import few, read_csv

TEMPLATE = """
{{ set_heading("test") }}
{% call table(["system", "mode"], ["BLEU", "difference", "p", "LeD, %", "p"]) %}
{% for name in systems %}
<tbody>
{% for mode, x in test.figures.items() %}
<tr>{{ system(name, loop.first) }}<th>{{ mode }}</th><td>{{ value(x, 2) }}</td>
  {{ difference(x and x.against_baseline) }}{{ compared(x) }}<td>7</td></tr>
{% endfor %}
</tbody>
{% endfor %}
{% endcall %}
{% call example_table(test.example, true) %}
{{ example_outputs(systems | first, test.example.outputs.items()) }}
{% endcall %}
"""
CHANGE = {"difference": -1.2345, "interval": [-2.5, -0.0031], "p_value": 0.049}
FIGURE = {"mean": 32.5678, "sd": 0.25, "against_baseline": CHANGE}
SENTENCE = '- 5%  off, "Tom" & <b>Ann</b>; \\input{x} ~ 猫'


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    example = {"line": 3, "source": "=1+1", "reference": SENTENCE, "outputs": {"a": "[x]", "b": ""}}
    test = {"prefix": "p", "sentences": 2, "figures": {"neutral": FIGURE, "oracle": None}, "example": example}
    system = {"method": None, "attributes": [], "models": ["m"]}
    results = dict.fromkeys(["source_lang", "target_lang", "dev", "transfer", "measured_with", "release"], "")
    results |= {"resamples": 1, "politeness_rules": "", "notes": [], "search": {"beam": 1, "lenpen": 1}}
    results |= {"signatures": {}, "sets": {"test": test}, "systems": {"=add_2": system, "[base]": system}}
    folder = tmp_path_factory.mktemp("report")
    write_report(results, [Part("quality", "Quality", TEMPLATE, {})], folder)
    return folder / "tables"


def test_each_table_has_two_files(tables):
    names = "systems", "quality-test", "quality-test-line-3"
    assert {x.name for x in tables.iterdir()} == {f"{name}.{x}" for name in names for x in ("csv", "tex")}


def test_csv_has_each_number_whole_and_in_its_own_column(tables):
    first, second, third, _ = read_csv(tables / "quality-test.csv")
    assert first == {
        **{"system": "'=add_2", "mode": "neutral", "BLEU": "32.5678", "BLEU sd": "0.25"},
        **{"difference": "-1.2345", "difference low": "-2.5", "difference high": "-0.0031"},
        **{"difference p": "0.049", "LeD, %": "32.5678", "LeD, % sd": "0.25", "LeD, % difference": "-1.2345"},
        **{"LeD, % difference low": "-2.5", "LeD, % difference high": "-0.0031"},
        **{"LeD, % difference p": "0.049", "LeD, % p": "7"},
    }
    assert [x for x in second.values() if x] == ["'=add_2", "oracle", "7"]
    assert third["system"] == "[base]"


def test_csv_keeps_sentences_as_text(tables):
    rows = read_csv(tables / "quality-test-line-3.csv")
    assert [row["text"] for row in rows] == ["'=1+1", f"'{SENTENCE}", "[x]", ""]


def test_latex_is_rounded_as_the_page_is(tables):
    lines = read(tables / "quality-test.tex")
    assert lines[1:5] == [
        r"\begin{tabular}{llrrrrr}",
        r"\toprule",
        r"system & mode & BLEU & difference & p & LeD, \% & p \\",
        r"\midrule",
    ]
    assert lines[5].split(" & ") == [
        *(r"=add\_2", "neutral", r"32.57 $\pm$0.25", "$-$1.23 [$-$2.500, $-$0.003]", "0.049"),
        *(r"32.6 $\pm$0.2 ($-$1.2 [$-$2.500, $-$0.003])", r"7 \\"),
    ]
    assert lines[8].startswith("{}[base] & ")
    examples = read(tables / "quality-test-line-3.tex")
    assert {line.count(" & ") for line in examples if line.endswith(r"\\")} == {2}
    assert r"\textbackslash{}input\{x\}" in examples[6]


@few
@given(st.text(st.sampled_from([*ESCAPES, *"-',a 猫"])))
def test_latex_prints_any_text_and_runs_none(text):
    characters = {command: character for character, command in ESCAPES.items()}
    pieces = re.findall("|".join([*map(re.escape, characters), r"\{\}", "."]), escape(text))
    assert not ESCAPES.keys() & set(pieces)
    assert "".join(characters.get(piece, piece) for piece in pieces if piece != "{}") == text
    assert not re.search(r"--|''|,,", escape(text))


@few
@given(st.integers(-300, 300), st.integers(0, 300), st.integers(0, 3))
def test_a_printed_interval_excludes_zero_if_the_true_one_does(start, width, digits):
    low, high = start / 10_000, (start + width) / 10_000
    shown = digits_to_show([low, high], digits)
    assert (float(f"{low:.{shown}f}") <= 0 <= float(f"{high:.{shown}f}")) == (low <= 0 <= high)
