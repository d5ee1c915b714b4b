"""Raw text in fairseq's entry points, on data with Moses tokens and BPE codes."""

import shutil
from argparse import Namespace

import pytest
from helpers import control, read
from stock_data import binarise, write_stock_text

import fairseq_control.plugin  # noqa: F401
from fairseq_control.tasks.config import ControlledTranslationConfig
from fairseq_control.tasks.translation import ControlledTranslationTask


@pytest.fixture(scope="module")
def text(toy_corpus, tmp_path_factory):
    folder = write_stock_text(toy_corpus, tmp_path_factory.mktemp("stock") / "text", lines=150)
    shutil.copy(folder / "code", binarise(folder))
    control(
        "prepare",
        "--binarised",
        folder / "bin",
        "--attributes",
        "length",
        "--workers",
        1,
        "--out",
        folder / "data",
    )
    return folder


def new_task(text):
    return ControlledTranslationTask.setup_task(
        ControlledTranslationConfig(data=str(text / "data"), tpu=False, dataset_impl=None)
    )


@pytest.mark.parametrize("tokenizer", [None, "moses"])
def test_raw_text_is_split_and_joined_once(text, tokenizer):
    task = new_task(text)
    moses = task.build_tokenizer(Namespace(tokenizer=tokenizer, source_lang="en", target_lang="de"))
    before, after = (moses.encode, moses.decode) if moses else (str, str)
    codec = task.build_bpe(None)
    assert [codec.encode(before(line)) for line in read(text / "raw/train.en")] == read(text / "train.en")
    assert [after(codec.decode(line)) for line in read(text / "train.de")] == read(text / "raw/train.de")


def test_split_text_stays_as_it_is(text):
    task = new_task(text)
    assert list(map(task.build_bpe(None).encode, read(text / "train.en"))) == read(text / "train.en")
    task.load_dataset("test")  # as fairseq-generate does
    assert list(map(task.build_bpe(None).decode, read(text / "test.de"))) == read(text / "test.de")
