"""A learned annotator counts as a built-in one in every command, and travels with the data and the model."""

import re
import shutil

import pytest
from helpers import control, read, train, write

from data_prep.common.manifest import Manifest
from data_prep.toy import VERBS
from fairseq_control import Translator
from tests.data_prep.contrasts import UNSEEN, learn_annotator
from tests.evaluation.helpers import evaluate, score


def test_annotate_and_score_take_the_file(tmp_path):
    given = "--annotator", f"politeness={learn_annotator(tmp_path, '--lang', 'cs')}"
    text = write(tmp_path / "text", [*UNSEEN.values(), ""])
    assert control("annotate", "politeness", text, *given) == [*UNSEEN, "unknown"]
    assert control("annotate", "tone", text, given[0], given[1].replace("politeness=", "tone=")) == [
        *("polite", "informal", "", "")
    ]
    found = score("politeness", text, "--level", "polite", "--reference", text, "--lang", "cs-CZ", *given)
    assert (found["accuracy"], found["opposite"], found["sentences"]) == (50, 50, 2)
    for flags, message in [
        ([*given, "--lang", "pl"], "learned for 'cs', not for 'pl'"),
        ([*given, "--politeness-rules", "paper"], "only one"),
        (["--annotator", "politeness=missing.json"], "no annotator file"),
        (["--lang", "cs"], "learn-annotator"),
        ([], "needs --lang"),
    ]:
        for command in (["annotate", "politeness", text], ["score", "politeness", text, "--level", "polite"]):
            with pytest.raises(SystemExit, match=message):
                control(*command, *flags)


def informal(line):
    for _, singular, plural in VERBS.values():
        line = line.replace(plural, singular)
    return re.sub(r"\bSie\b", "du", line)


@pytest.fixture(scope="module")
def folder(toy_corpus, tmp_path_factory):
    """The toy corpus under a code without an annotator, with a model and a baseline that has no dial."""
    folder = shutil.copytree(toy_corpus, tmp_path_factory.mktemp("learned") / "corpus")
    for split in ("train", "valid", "test"):
        (folder / f"{split}.de").rename(folder / f"{split}.xx")
    pairs = list(zip(read(folder / "train.en"), read(folder / "train.xx"), strict=True))[:600]
    polite = [(source, line) for source, line in pairs if not re.search(r"\b[Dd]u\b", line)]
    rewritten = [informal(line) if source.startswith("You") else line for source, line in polite]
    annotator = learn_annotator(folder, polite=[line for _, line in polite], informal=rewritten)
    control(
        *("prepare", "-s", "en", "-t", "xx", "--train", folder / "train", "--valid", folder / "valid"),
        *(
            "--attributes",
            "",
            "--annotator",
            f"politeness={annotator}",
            "--workers",
            1,
            "--out",
            folder / "data",
        ),
    )
    annotator.unlink()
    control("export", train(folder / "data", folder / "dial", updates=100), "--out", folder / "model")
    control("export", train(folder / "data", folder / "plain", "--attrs", "none"), "--out", folder / "base")
    return folder


def test_the_folders_label_without_the_file(folder):
    (attribute,) = Manifest.load(folder / "data").attributes
    assert not attribute.is_own and list(attribute.levels) == ["unknown", "polite", "informal"]
    wanted = [
        "unknown" if not source.startswith("You") else "polite" if "Sie" in line else "informal"
        for source, line in zip(read(folder / "test.en"), read(folder / "test.xx"), strict=True)
    ]
    files = folder / "test.xx", "--source", folder / "test.en"
    for name in ("data", "model"):
        assert control("annotate", "politeness", *files, "--data", folder / name) == wanted
    assert Translator.load(folder / "model", exact=True)._fitter.rules == attribute.rules


def test_evaluate_measures_the_dial_with_it(folder, tmp_path):
    flags = "--test", folder / "test", "--only", "politeness", "--max-sentences", 40, "--beam", 1
    found = evaluate(tmp_path / "report", folder / "base", f"model={folder / 'model'}", *flags)
    requested = found["sets"]["test"]["politeness"]["model"]["requested"]
    assert found["politeness_rules"] == "learned"
    assert all(requested[level]["accuracy"]["mean"] > 90 for level in ("polite", "informal"))

    # An annotator with the registers swapped replaces the model's own.
    swapped = learn_annotator(tmp_path, polite=read(folder / "informal"), informal=read(folder / "polite"))
    found = evaluate(
        tmp_path / "other", f"model={folder / 'model'}", *flags, "--annotator", f"politeness={swapped}"
    )
    assert found["sets"]["test"]["politeness"]["model"]["requested"]["polite"]["opposite"]["mean"] > 90
