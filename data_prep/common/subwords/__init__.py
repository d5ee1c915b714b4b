"""Text as the indices of a fairseq dictionary: by SentencePiece, or as tokens with or without BPE."""

from data_prep.common.subwords.pieces import WORD_START
from data_prep.common.subwords.subwords import DICTIONARY_SUFFIX, Characters, Subwords
from data_prep.common.subwords.symbols import BOS, EOS, PAD, SPECIALS, UNK, UNKNOWN_SIGN, normalise
from data_prep.common.subwords.vocabulary import Vocabulary

__all__ = [
    "BOS",
    "DICTIONARY_SUFFIX",
    "EOS",
    "PAD",
    "SPECIALS",
    "UNK",
    "UNKNOWN_SIGN",
    "WORD_START",
    "Characters",
    "Subwords",
    "Vocabulary",
    "normalise",
]
