"""What holds for all measures of `fairseq-control score`."""

import sys

import pytest
from helpers import run

from tests.evaluation.helpers import score


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("chrf short --reference reference", "reference has 3 lines but short has 2"),
        ("compliance empty --source empty", "empty is empty"),
        ("compliance absent --source source", "cannot read absent"),
        ("politeness output --lang xx --level polite", "no politeness annotator"),
        ("matched output --formal reference --informal reference --lang de", "give the annotated file"),
        ("length output --reference reference --data .", "sentencepiece.model"),
    ],
)
def test_bad_input_is_named(command, message):
    with pytest.raises(SystemExit, match=message):
        score(*command.split())


def test_scoring_needs_no_torch():
    commands = ["bleu output --reference reference --lang de", "compliance output --source source"]
    code = (
        f"import sys; from fairseq_control import cli\nfor x in {commands}: cli.main(['score', *x.split()])\n"
        "assert 'torch' not in sys.modules"
    )
    result = run(sys.executable, "-c", code)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        ("politeness output --level polite --source source", "de DE de_DE de-AT"),
        ("survival output --source source --reference reference", "de DE de_DE de-AT"),
        ("lepod output reference", "de DE de_DE de-AT"),
        ("bleu output --reference reference", "zh ZH zh_CN"),
        ("style output reference", "en EN en-GB"),
    ],
)
def test_any_spelling_of_the_language_gives_the_same_result(command, codes):
    expected, *others = (score(*command.split(), "--lang", code) for code in codes.split())
    assert others == [expected] * len(others)
