"""The subwords of both sides, and their files in a data or model folder."""

import json
from pathlib import Path
from typing import NamedTuple

from data_prep.common.subwords.subwords import DICTIONARY_SUFFIX, Subwords

JOINT_FILES = ("sentencepiece.model",)
SEPARATE_FILES = ("sentencepiece.source.model", "sentencepiece.target.model")
TOKENS_FILES = ("tokens.source.json", "tokens.target.json")


class Vocabulary(NamedTuple):
    """The subwords of both sides, which are the same by default. Both are SentencePiece's, or neither."""

    source: Subwords
    target: Subwords

    @property
    def joint(self) -> bool:
        """Whether both sides share their symbols. Their tokenisers may still follow different languages."""
        is_alike = bool(self.source.tokens) or self.source.model == self.target.model
        return is_alike and self.source.dictionary == self.target.dictionary

    @property
    def file_names(self) -> tuple[str, ...]:
        return TOKENS_FILES if self.source.tokens else JOINT_FILES if self.joint else SEPARATE_FILES

    def matches(self, other: "Vocabulary") -> bool:
        return all(
            (a.model, a.dictionary) == (b.model, b.dictionary) or a.symbols == b.symbols
            for a, b in zip(self, other, strict=True)
        )

    def save(self, folder: Path) -> None:
        for name, subwords in zip(self.file_names, self, strict=False):
            (folder / name).write_bytes(subwords.model)
            if subwords.dictionary:
                listed = json.dumps(subwords.dictionary, ensure_ascii=False, indent=0)
                (folder / name).with_suffix(DICTIONARY_SUFFIX).write_text(listed, "utf-8")

    @staticmethod
    def files(folder: Path) -> list[Path]:
        found = (x for x in (TOKENS_FILES, SEPARATE_FILES) if any((folder / name).exists() for name in x))
        return [folder / name for name in next(found, JOINT_FILES)]

    @staticmethod
    def has_tokens(folder: Path) -> bool:
        """Whether the folder's subwords are other than SentencePiece's, which older formats cannot hold."""
        return (folder / TOKENS_FILES[0]).exists()

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        sides = list(map(Subwords.load, cls.files(folder)))
        return cls(sides[0], sides[-1])
