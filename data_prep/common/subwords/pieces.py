"""Splitting text by a SentencePiece model."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import sentencepiece

from data_prep.common.errors import InputError
from data_prep.common.subwords.symbols import BOS, EOS, PAD, SPECIALS, UNK, normalise

WORD_START = "▁"
# The ellipsis and the full-width forms, which a pretrained model may normalise to ASCII.
COMPATIBLE = frozenset(["…", *map(chr, range(0xFF01, 0xFF5F))])
# In a serialised model, the field that ends each control piece, and the start of whatever follows it.
_CONTROL_FIELD = re.compile(rb"\x18\x03(?:[\x0a\x12\x1a\x22\x2a]|\Z)")


def learn_pieces(
    lines: Iterable[str], size: int, kind: str, character_coverage: float, threads: int
) -> bytes:
    """A serialised model of at most `size` pieces."""
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=map(normalise, lines),
            model_writer=model,
            model_type=kind,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=character_coverage,
            normalization_rule_name="identity",
            bos_id=BOS,
            pad_id=PAD,
            eos_id=EOS,
            unk_id=UNK,
            num_threads=threads,
            minloglevel=2,
        )
    except SystemError as error:
        if error.__cause__:  # SentencePiece wraps the exceptions of Ctrl-C and SIGTERM
            raise error.__cause__ from error
        raise
    except RuntimeError as error:
        reason = str(error).rpartition("] ")[2] or error
        raise InputError(f"cannot learn subwords with --vocab-size {size}: {reason}") from error
    return model.getvalue()


class Pieces:
    """A SentencePiece model. Without a dictionary, its ordinary pieces follow SPECIALS in their own order."""

    def __init__(self, model: bytes) -> None:
        self._model, self._processor = model, sentencepiece.SentencePieceProcessor()
        self._processor.load_from_serialized_proto(model)

    @property
    def count(self) -> int:
        return len(self._processor) - len(self._special_ids)

    def piece(self, rank: int) -> str:
        return self._processor.id_to_piece(self._ordinary_ids[rank])

    def listed(self) -> list[str]:
        return self._processor.id_to_piece(self._ordinary_ids)

    def split(self, texts: list[str]) -> list[list[str]]:
        return self._processor.encode(texts, out_type=str, num_threads=1)

    def indices(self, texts: list[str]) -> list[list[int]]:
        """The indices of the texts' pieces, if there is no dictionary."""
        index = self._index_of_id.__getitem__
        return [list(map(index, ids)) for ids in self._processor.encode(texts, num_threads=1)]

    def join(self, pieces: Sequence[str]) -> str:
        return self._processor.decode_pieces(list(pieces)).replace(WORD_START, " ")

    def can_encode(self, character: str, dictionary: Mapping[str, int]) -> bool:
        if character == WORD_START or self._is_known(character, dictionary):
            return True
        forms = self._processor.normalize(character) if character in COMPATIBLE else ""
        return bool(forms) and all(self._is_known(x, dictionary) for x in forms.strip(WORD_START))

    def _is_known(self, character: str, dictionary: Mapping[str, int]) -> bool:
        # A joint dictionary is not enough. SentencePiece joins neighbouring characters that its model lacks
        # into one unknown piece, so Marian's English side cannot read "çã" although "ç" and "ã" are symbols.
        if self._processor.piece_to_id(character) in self._special_ids:
            return False
        if not dictionary or character in dictionary:
            return True
        # A dictionary that was counted on text may have a letter such as q only inside longer pieces.
        return character.isalpha() and any(
            character in symbol and self._processor.piece_to_id(symbol) not in self._special_ids
            for symbol in dictionary
        )

    @cached_property
    def _special_ids(self) -> list[int]:
        """The ids of the pieces that get no symbol of their own, in ascending order."""
        processor = self._processor
        controls = list(filter(processor.is_control, range(min(len(processor), 16))))
        if len(controls) < len(_CONTROL_FIELD.findall(self._model)):  # rarely, some may come later
            controls = list(filter(processor.is_control, range(len(processor))))
        return sorted({processor.unk_id(), *map(processor.piece_to_id, SPECIALS), *controls})

    @cached_property
    def _ordinary_ids(self) -> list[int]:
        ids = list(range(len(self._processor)))
        for special in reversed(self._special_ids):
            del ids[special]
        return ids

    @cached_property
    def _index_of_id(self) -> list[int]:
        indices = list(range(len(SPECIALS), len(SPECIALS) + self.count))
        for special in self._special_ids:
            indices.insert(special, UNK)
        return indices
