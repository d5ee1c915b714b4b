"""Mistakes in training and generation get a clear message."""

import pytest
from helpers import PLUGIN, ROOT, control, fairseq, generate, run, train, write

from fairseq_control import InputError, Translator


def test_the_wrong_task_is_refused_without_a_traceback(toy_data, toy_checkpoint):
    result = run(
        "fairseq-generate", toy_data, "--user-dir", "fairseq_control", "--path", toy_checkpoint, cwd=ROOT
    )
    assert result.returncode == 1
    assert "needs --task controlled_translation" in result.stderr
    assert "Traceback" not in result.stderr


def test_translate_prints_nothing_but_translations_in_any_locale(toy_model):
    command = [
        "python",
        "-m",
        "fairseq_control",
        "translate",
        toy_model,
        "--attr-weights",
        "politeness=informal",
    ]
    result = run(*command, input="You check Tom's car now.\n\n", env={"LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (result.returncode, result.stderr, result.stdout.count("\n")) == (0, "", 2)
    assert "prüfst" in result.stdout


def test_oracle_without_references(toy_data, toy_checkpoint, toy_model, toy_corpus):
    flags = ["--attr-weights", "length=oracle"]
    with pytest.raises(SystemExit, match="oracle needs references"):
        control("translate", toy_model, toy_corpus / "test.en", *flags)
    with pytest.raises(InputError, match="oracle needs references"):
        fairseq(
            "interactive",
            toy_data,
            *PLUGIN,
            "--path",
            toy_checkpoint,
            "--input",
            toy_corpus / "test.en",
            *flags,
        )


def test_a_request_file_of_the_wrong_length(toy_data, toy_checkpoint, toy_model, toy_corpus, tmp_path):
    flags = ["--attr-file", write(tmp_path / "requests", ["length=1"] * 3)]
    with pytest.raises(SystemExit, match=r"test.en has 200 lines but .*requests has 3"):
        control("translate", toy_model, toy_corpus / "test.en", *flags)
    with pytest.raises(InputError, match="has 3 lines but test has 200"):
        generate(toy_data, toy_checkpoint, *flags)
    with pytest.raises(InputError, match="has 3 lines but the input has more"):
        fairseq(
            "interactive",
            toy_data,
            *PLUGIN,
            "--path",
            toy_checkpoint,
            "--input",
            toy_corpus / "test.en",
            *flags,
        )


def test_the_range_holds_until_it_is_lifted(toy_data, toy_checkpoint):
    with pytest.raises(InputError, match="training range"):
        generate(toy_data, toy_checkpoint, "--attr-weights", "length=0.1")
    flags = ["--attr-weights", "length=0.1", "--allow-out-of-range", "--max-len-b", 10]
    assert len(generate(toy_data, toy_checkpoint, *flags)) == 200


def test_data_with_other_subwords_is_refused(toy_corpus, toy_checkpoint, tmp_path):
    splits = [part for name in ("--train", "--valid", "--test") for part in (name, toy_corpus / "test")]
    control("prepare", "-s", "en", "-t", "de", *splits, "--attributes", "length", "--out", tmp_path / "other")
    with pytest.raises(InputError, match="other subwords"):
        generate(tmp_path / "other", toy_checkpoint)


def test_python_arguments_are_checked(toy_model):
    translator = Translator.load(toy_model)
    for options, message in [
        ({"colour": "red"}, "unknown attribute 'colour'"),
        ({"length": [1, 1, 1]}, "3 values for 2 texts"),
        ({"length": float("nan")}, "not NaN"),
        ({"beam": 0}, "the beam.* must be"),
        ({"attr_weights": "length=1", "length": 1}, "given twice"),
    ]:
        with pytest.raises(InputError, match=message):
            translator.translate(["a", "b"], **options)
    with pytest.raises(InputError, match="text 2: a sentence has 2000 subwords"):
        translator.translate(["a", "car " * 2000])


@pytest.mark.parametrize("flags", [["--left-pad-target"], ["--num-batch-buckets", 2], ["--truncate-source"]])
def test_flags_that_would_mislead_are_refused(toy_data, tmp_path, flags):
    with pytest.raises(InputError, match=f"{flags[0]} is not supported"):
        train(toy_data, tmp_path, *flags)


def test_a_request_is_no_model_override(toy_data, toy_checkpoint):
    with pytest.raises(InputError, match="not by --model-overrides"):
        generate(toy_data, toy_checkpoint, "--model-overrides", "{'attr_weights': 'length=0.8'}")
