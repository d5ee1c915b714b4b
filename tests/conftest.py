"""Toy corpora, data folders and trained models that all tests share. A test must not change them."""

import os
import tempfile

import pytest
from helpers import STYLE_TAGS, TINY, control, fairseq, prepare_styles, train
from hypothesis import HealthCheck, settings

from data_prep.toy import write_toy_corpus
from fairseq_control.engines.cpu.kernels.calling import load_kernels

# Property tests draw the same examples each time, and never fail for being slow.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Keep the tests, and the processes that they start, out of the user's cache."""
    cache = tempfile.TemporaryDirectory(prefix="fairseq-control-cache-")
    config.add_cleanup(cache.cleanup)
    os.environ["FAIRSEQ_CONTROL_CACHE"] = cache.name


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "corpus"
    write_toy_corpus(folder)
    return folder


@pytest.fixture(scope="session")
def toy_data(toy_corpus):
    folder = toy_corpus.parent / "data"
    splits = [part for name in ("train", "valid", "test") for part in (f"--{name}", toy_corpus / name)]
    control(
        "prepare", "-s", "en", "-t", "de", *splits, "--aligner", "builtin", "--workers", 1, "--out", folder
    )
    return folder


@pytest.fixture(scope="session")
def toy_checkpoint(toy_data):
    return train(toy_data, toy_data.parent / "checkpoints", updates=200)


@pytest.fixture(scope="session")
def toy_model(toy_checkpoint):
    folder = toy_checkpoint.parents[1] / "model"
    control("export", toy_checkpoint, "--out", folder)
    load_kernels()  # the first start says that it compiles them, which no test should have to expect
    return folder


@pytest.fixture(scope="session")
def plain_checkpoint(toy_data, tmp_path_factory):
    """Trained by stock fairseq on the folder that `prepare` wrote."""
    folder = tmp_path_factory.mktemp("plain")
    fairseq(
        *("train", toy_data, "--arch", "transformer", *TINY, "--decoder-layers", 3, "--share-all-embeddings"),
        *("--encoder-normalize-before", "--decoder-normalize-before", "--optimizer", "adam", "--lr", 5e-3),
        *("--max-tokens", 768, "--max-update", 150, "--save-dir", folder, "--no-epoch-checkpoints"),
        *("--disable-validation", "--no-progress-bar"),
    )
    return folder / "checkpoint_last.pt"


@pytest.fixture(scope="session")
def style_corpus(toy_corpus):
    """Beside `.en` and `.de`, it has German rewrites in `.plain` and `.wordy`."""
    return toy_corpus


@pytest.fixture(scope="session")
def style_data(style_corpus):
    folder = style_corpus.parent / "style data"
    prepare_styles(style_corpus, folder)
    return folder


@pytest.fixture(scope="session")
def style_checkpoint(style_data):
    """The multi-task model, whose one dial is `wording=plain` or `wording=wordy`."""
    return train(style_data, style_data.parent / "style checkpoints", *STYLE_TAGS, updates=200)


@pytest.fixture(scope="session")
def style_model(style_checkpoint):
    folder = style_checkpoint.parents[1] / "style model"
    control("export", style_checkpoint, "--out", folder)
    return folder
