"""A test set, and a model of each kind, for the tests of `evaluate`."""

import pytest
from helpers import control, train

from fairseq_control.evaluation.corpus import Corpus
from tests.evaluation.helpers import KINDS, SENTENCES


@pytest.fixture(scope="session")
def corpus(toy_corpus):
    return Corpus.read(str(toy_corpus / "test"), "en", "de", SENTENCES)


@pytest.fixture(scope="session")
def models(toy_data, tmp_path_factory):
    """Barely trained, and with few positions so that they cannot ramble."""
    folder = tmp_path_factory.mktemp("kinds")
    for name, flags in KINDS.items():
        checkpoint = train(toy_data, folder / f"{name}.run", *flags, "--max-target-positions", 24)
        control("export", checkpoint, "--out", folder / name)
    return {name: folder / name for name in KINDS}
