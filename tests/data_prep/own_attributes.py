"""Annotators and small corpora for the tests of a user's own attributes."""

import shutil

import numpy as np
from helpers import prepare_pairs, read, write

from data_prep.common.manifest import Manifest, open_annotations

GENITIVE = "type=tests.data_prep.own_attributes:genitive"


def genitive(source, target):
    return "Von" if " von " in target else "s"


def fails(source, target):
    return 1 / 0


def prepare(folder, *flags, train=("train",), attributes=""):
    shutil.rmtree(folder / "data", ignore_errors=True)
    prepare_pairs(folder, folder / "data", "--attributes", attributes, *flags, train=train)
    return Manifest.load(folder / "data").attributes, np.array(open_annotations(folder / "data", "train"))


def write_small_corpus(toy_corpus, folder):
    for name in ("train.en", "train.de", "valid.en", "valid.de"):
        write(folder / name, read(toy_corpus / name)[:90])
    return folder
