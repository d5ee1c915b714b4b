"""SentencePiece models, and their place in a fairseq dictionary."""

import io
import json
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sentencepiece

from data_prep.common.errors import InputError
from data_prep.prepare.settings import PrepareSettings

JOINT_FILE = "sentencepiece.model"
SEPARATE_FILES = ("sentencepiece.source.model", "sentencepiece.target.model")
DICTIONARY_SUFFIX = ".dictionary.json"
WORD_START = "▁"
UNKNOWN_SIGN = "⁇"  # how SentencePiece writes a character that the model lacks
COMPATIBLE = ["…", *map(chr, range(0xFF01, 0xFF5F))]  # which a pretrained model may read as ASCII

# fairseq gives these the first four indices of every dictionary.
SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
BOS, PAD, EOS, UNK = range(4)


def normalise(text: str) -> str:
    """One form for text that looks the same. Milder than NFKC, which would rewrite … and ² and ？."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


class Subwords:
    """Text to dictionary indices and back."""

    def __init__(self, model: bytes, dictionary: Sequence[str] = ()) -> None:
        """`dictionary` is a pretrained model's, after the special symbols. By default it is the pieces."""
        self.model, self.dictionary = model, list(dictionary)
        self._processor = processor = sentencepiece.SentencePieceProcessor()
        processor.load_from_serialized_proto(model)
        pieces, unknown = processor.id_to_piece(list(range(len(processor)))), processor.unk_id()
        ordinary = self.dictionary or [
            piece
            for i, piece in enumerate(pieces)
            if not (processor.is_control(i) or i == unknown or piece in SPECIALS)
        ]
        self.symbols = [*SPECIALS, *ordinary]
        self._index = index = {piece: i for i, piece in enumerate(ordinary, start=len(SPECIALS))}
        self._index_of_id = [index.get(piece, UNK) for piece in pieces]
        known = frozenset(" " + WORD_START).union(*ordinary)
        self.characters = known.union(x for x in COMPATIBLE if known.issuperset(processor.normalize(x)))

    @classmethod
    def load(cls, path: Path) -> "Subwords":
        listed = path.with_suffix(DICTIONARY_SUFFIX)
        try:
            return cls(path.read_bytes(), json.loads(listed.read_bytes()) if listed.exists() else ())
        except (ValueError, TypeError):
            raise InputError(f"{listed} is not a list of subwords") from None
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except RuntimeError:
            raise InputError(f"{path} is not a SentencePiece model") from None

    @classmethod
    def train(cls, lines: Iterable[str], settings: PrepareSettings, threads: int) -> "Subwords":
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=map(normalise, lines),
                model_writer=model,
                model_type=settings.subword_type,
                vocab_size=settings.vocab_size,
                hard_vocab_limit=False,
                character_coverage=settings.character_coverage,
                normalization_rule_name="identity",
                bos_id=BOS,
                pad_id=PAD,
                eos_id=EOS,
                unk_id=UNK,
                num_threads=threads,
                minloglevel=2,
            )
        except SystemError as error:  # how SentencePiece passes on Ctrl-C and SIGTERM
            raise error.__cause__ or error from None
        except RuntimeError as error:
            reason = str(error).rpartition("] ")[2] or error
            raise InputError(
                f"cannot learn subwords with --vocab-size {settings.vocab_size}: {reason}"
            ) from None
        return cls(model.getvalue())

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Dictionary indices, without the end-of-sentence mark."""
        encode = partial(self._processor.encode, [normalise(text) for text in texts], num_threads=1)
        if self.dictionary:  # it may hold characters that the pieces lack
            return [[self._index.get(piece, UNK) for piece in pieces] for pieces in encode(out_type=str)]
        return [list(map(self._index_of_id.__getitem__, ids)) for ids in encode()]

    def join(self, pieces: Sequence[str]) -> str:
        """Text on one line, whatever bytes the pieces stand for."""
        return " ".join(self._processor.decode_pieces(list(pieces)).replace(WORD_START, " ").split())

    def decode(self, indices: Iterable[int]) -> str:
        return self.join([self.symbols[i] for i in indices if i not in (BOS, PAD, EOS)])


class Vocabulary(NamedTuple):
    """The subwords of both sides, which are the same by default."""

    source: Subwords
    target: Subwords

    @property
    def joint(self) -> bool:
        return (self.source.model, self.source.dictionary) == (self.target.model, self.target.dictionary)

    def matches(self, other: "Vocabulary") -> bool:
        return [side.symbols for side in self] == [side.symbols for side in other]

    def save(self, folder: Path) -> None:
        for name, subwords in zip([JOINT_FILE] if self.joint else SEPARATE_FILES, self, strict=False):
            (folder / name).write_bytes(subwords.model)
            if subwords.dictionary:
                listed = json.dumps(subwords.dictionary, ensure_ascii=False, indent=0)
                (folder / name).with_suffix(DICTIONARY_SUFFIX).write_text(listed, "utf-8")

    @staticmethod
    def files(folder: Path) -> list[Path]:
        return [
            folder / x for x in (SEPARATE_FILES if (folder / SEPARATE_FILES[0]).exists() else [JOINT_FILE])
        ]

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        sides = list(map(Subwords.load, cls.files(folder)))
        return cls(sides[0], sides[-1])
