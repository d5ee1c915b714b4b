"""A new measure, or a new section of the report, is one new file."""

import sys

import pytest
from helpers import run, write

from fairseq_control import cli
from fairseq_control.evaluation import measures, sections
from fairseq_control.evaluation.sections.base import find_sections
from tests.evaluation.helpers import evaluate, score

MEASURE = '''\
"""The % of lines that ask a question."""

from fairseq_control.evaluation.corpus import read_parallel
from fairseq_control.evaluation.measures.base import add_output


def add_arguments(parser):
    add_output(parser)
    parser.add_argument("--mark", default="?")


def score(args):
    (lines,) = read_parallel(args.output)
    return {"questions": 100 * sum(line.endswith(args.mark) for line in lines) / len(lines)}
'''

SECTION = """\
from fairseq_control.evaluation.bootstrap import summarise
from fairseq_control.evaluation.report.charts import Panel
from fairseq_control.evaluation.report.curves import system_curves
from fairseq_control.evaluation.sections.base import Section

VARIANTS = {factor: f"length=oracle:{factor}" for factor in (0.85, 1.15)}


class Words(Section):
    title = "Words written"
    position = 25
    template = "{{ sweep(test.words, 'factors', 'word count', 'count', 0) }}{{ plot('words', 'A caption.') }}"

    @classmethod
    def applies(cls, experiment):
        return experiment.has_dial("length")

    def plan(self, test):
        return dict.fromkeys(["neutral", *VARIANTS.values()], test.rows)

    def measure(self, test, outputs):
        def row(variant):
            return {"count": summarise([len(" ".join(x.values()).split()) for x in outputs[variant]])}

        return {"neutral": row("neutral"), "factors": {str(f): row(x) for f, x in VARIANTS.items()}}

    def charts(self, results):
        curves = system_curves(results, results["sets"]["test"]["words"], "factors", "count")
        return {"words": [Panel("", "factor", "words", curves)]}
"""


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Adds a file to a package for one test, in a second folder on the package's path."""
    folder = tmp_path / "added"
    folder.mkdir()

    def add(package, name, source):
        (folder / f"{name}.py").write_text(source, "utf-8")
        monkeypatch.setattr(package, "__path__", [*package.__path__, str(folder)])

    return add


def test_a_measure_is_one_file(add_file, tmp_path):
    add_file(measures, "questions", MEASURE)
    output = write(tmp_path / "output", ["Who?", "Tom.", "Why?", "No!"])
    assert score("questions", output) == {"questions": 50}
    assert score("questions", output, "--mark", "!") == {"questions": 25}


def test_the_help_of_a_measure_is_its_docstring(add_file, capsys):
    add_file(measures, "questions", MEASURE)
    for args in (["score", "--help"], ["score", "questions", "--help"]):
        with pytest.raises(SystemExit, match="0"):
            cli.main(args)
        assert "The % of lines that ask a question." in capsys.readouterr().out


def test_a_section_is_one_file(add_file, toy_model, toy_corpus, models, tmp_path):
    add_file(sections, "words", SECTION)
    flags = "--test", toy_corpus / "test", "--max-sentences", 20, "--beam", 1
    results = evaluate(tmp_path / "out", f"m={toy_model}", *flags, "--only", "words,politeness,quality")
    assert results["sections"] == ["quality", "words", "politeness"]
    short, long = (x["count"]["mean"] for x in results["sets"]["test"]["words"]["m"]["factors"].values())
    assert short < long
    page = (tmp_path / "out/index.html").read_text("utf-8")
    assert all(text in page for text in ("Words written", "word count", f">{long:.0f}<", "A caption."))
    assert (tmp_path / "out/plots/words.svg").is_file()

    few = "--test", toy_corpus / "test", "--max-sentences", 1, "--beam", 1
    assert "words" in evaluate(tmp_path / "with dial", toy_model, *few)["sections"]
    assert "words" not in evaluate(tmp_path / "without", models["base"], *few)["sections"]


def test_a_file_without_a_section_is_named(add_file):
    add_file(sections, "blank", "")
    with pytest.raises(TypeError, match=r"blank\.py must define one subclass of Section"):
        find_sections()


@pytest.mark.parametrize("command", ["--help", "score --help", "evaluate --help"])
def test_help_imports_no_measure_and_no_section(command):
    result = run(sys.executable, "-X", "importtime", "-m", "fairseq_control", *command.split())
    assert result.returncode == 0 and "argparse" in result.stderr and "numpy" not in result.stderr
