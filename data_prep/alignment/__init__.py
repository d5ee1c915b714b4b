"""Word alignment with the fast_align model, by its binary or by a built-in implementation."""

from data_prep.alignment.aligner import Aligner, choose_aligner, train_aligner
from data_prep.alignment.corpus import MAX_WORDS
from data_prep.alignment.links import Links

__all__ = ["MAX_WORDS", "Aligner", "Links", "choose_aligner", "train_aligner"]
