"""SentencePiece models, and their place in a fairseq dictionary."""

import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import sentencepiece

from data_prep.common.errors import InputError

JOINT_FILE = "sentencepiece.model"
SEPARATE_FILES = ("sentencepiece.source.model", "sentencepiece.target.model")
DICTIONARY_SUFFIX = ".dictionary.json"
WORD_START = "▁"
UNKNOWN_SIGN = "⁇"  # how SentencePiece writes a character that the model lacks
# The ellipsis and the full-width forms, which a pretrained model may normalise to ASCII.
COMPATIBLE = frozenset(["…", *map(chr, range(0xFF01, 0xFF5F))])
# In a serialised model, the field that ends each control piece, and the start of whatever follows it.
_CONTROL_FIELD = re.compile(rb"\x18\x03(?:[\x0a\x12\x1a\x22\x2a]|\Z)")

# fairseq gives these the first four indices of every dictionary.
SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")
BOS, PAD, EOS, UNK = range(4)


def normalise(text: str) -> str:
    """The text in NFC with single spaces. NFKC would go too far: it rewrites … and ² and ？."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


class Subwords:
    """Converts text to dictionary indices and back.

    Its tables are built on first use, because listing every piece would slow down the start of translating.
    """

    def __init__(self, model: bytes, dictionary: Sequence[str] = ()) -> None:
        """`dictionary` lists a pretrained model's symbols after SPECIALS. By default they are the pieces."""
        self.model, self.dictionary = model, list(dictionary)
        self._processor = sentencepiece.SentencePieceProcessor()
        self._processor.load_from_serialized_proto(model)

    @classmethod
    def load(cls, path: Path) -> "Subwords":
        listed = path.with_suffix(DICTIONARY_SUFFIX)
        try:
            dictionary = json.loads(listed.read_bytes()) if listed.exists() else []
            if not set(map(type, dictionary)) <= {str}:
                raise TypeError("an entry is not a string")
            return cls(path.read_bytes(), dictionary)
        except (ValueError, TypeError) as error:
            raise InputError(f"{listed} is not a list of subwords") from error
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except RuntimeError as error:
            raise InputError(f"{path} is not a SentencePiece model") from error

    @classmethod
    def train(
        cls, lines: Iterable[str], *, size: int, kind: str, character_coverage: float, threads: int
    ) -> "Subwords":
        """Learn at most `size` subwords. `kind` is bpe or unigram."""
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
        return cls(model.getvalue())

    @property
    def size(self) -> int:
        """The number of symbols. It is much cheaper than `len(symbols)`."""
        return len(SPECIALS) + (len(self.dictionary) or len(self._processor) - len(self._special_ids))

    @cached_property
    def symbols(self) -> list[str]:
        """The symbol at each index of the fairseq dictionary."""
        return [*SPECIALS, *(self.dictionary or self._processor.id_to_piece(self._ordinary_ids))]

    @cached_property
    def characters(self) -> "Characters":
        """The characters that this side can encode without the unknown symbol."""
        return Characters(self)

    def can_encode(self, character: str) -> bool:
        if character in (" ", WORD_START):
            return True
        forms = self._processor.normalize(character) if character in COMPATIBLE else ""
        return self._is_known(character) or (
            bool(forms) and all(map(self._is_known, forms.strip(WORD_START)))
        )

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Dictionary indices, without the end-of-sentence mark."""
        encode = partial(self._processor.encode, [normalise(text) for text in texts], num_threads=1)
        if self.dictionary:  # it may hold characters that the pieces lack
            index = self._index_of_symbol
            return [[index.get(piece, UNK) for piece in pieces] for pieces in encode(out_type=str)]
        return [list(map(self._index_of_id.__getitem__, ids)) for ids in encode()]

    def join(self, pieces: Sequence[str]) -> str:
        """The text of the pieces, on one line even if they stand for line breaks."""
        return " ".join(self._processor.decode_pieces(list(pieces)).replace(WORD_START, " ").split())

    def decode(self, indices: Iterable[int]) -> str:
        return self.join([self.symbol(i) for i in indices if i not in (BOS, PAD, EOS)])

    def symbol(self, index: int) -> str:
        """`symbols[index]`, without listing them all."""
        if index < len(SPECIALS):
            return SPECIALS[index]
        rank = index - len(SPECIALS)
        return (
            self.dictionary[rank]
            if self.dictionary
            else self._processor.id_to_piece(self._ordinary_ids[rank])
        )

    def _is_known(self, character: str) -> bool:
        if unicodedata.category(character) == "Cs":  # a lone surrogate
            return False
        # A joint dictionary is not enough. SentencePiece joins neighbouring characters that its model lacks
        # into one unknown piece, so Marian's English side cannot read "çã" although "ç" and "ã" are symbols.
        if self._processor.piece_to_id(character) in self._special_ids:
            return False
        if not self.dictionary or character in self._index_of_symbol:
            return True
        # A dictionary that was counted on text may have a letter such as q only inside longer pieces.
        return character.isalpha() and any(
            character in symbol and self._processor.piece_to_id(symbol) not in self._special_ids
            for symbol in self.dictionary
        )

    @cached_property
    def _special_ids(self) -> list[int]:
        """The ids of the pieces that get no symbol of their own, in ascending order."""
        processor = self._processor
        controls = list(filter(processor.is_control, range(min(len(processor), 16))))
        if len(controls) < len(_CONTROL_FIELD.findall(self.model)):  # rarely, some may come later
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
        indices = list(range(len(SPECIALS), self.size))
        for special in self._special_ids:
            indices.insert(special, UNK)
        return indices

    @cached_property
    def _index_of_symbol(self) -> dict[str, int]:
        return dict(zip(self.dictionary, range(len(SPECIALS), self.size), strict=True))


class Characters(Set[str]):
    """The set of characters that subwords can encode. Each is looked up when it is first asked about."""

    def __init__(self, subwords: Subwords) -> None:
        self._subwords = subwords
        self._answers: dict[object, bool] = {}

    def __contains__(self, item: object) -> bool:
        if item not in self._answers:
            self._answers[item] = isinstance(item, str) and len(item) == 1 and self._subwords.can_encode(item)
        return self._answers[item]

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, COMPATIBLE.union(" ", WORD_START, *self._subwords.symbols))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def issuperset(self, characters: Iterable[str]) -> bool:
        return all(map(self.__contains__, characters))

    @classmethod
    def _from_iterable(cls, characters: Iterable[Any]) -> frozenset[Any]:
        """What the operators of `Set` return."""
        return frozenset(characters)


class Vocabulary(NamedTuple):
    """The subwords of both sides, which are the same by default."""

    source: Subwords
    target: Subwords

    @property
    def joint(self) -> bool:
        return (self.source.model, self.source.dictionary) == (self.target.model, self.target.dictionary)

    def matches(self, other: "Vocabulary") -> bool:
        return all(
            (a.model, a.dictionary) == (b.model, b.dictionary) or a.symbols == b.symbols
            for a, b in zip(self, other, strict=True)
        )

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
