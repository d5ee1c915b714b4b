"""The settings of `prepare`, in a module of their own so that `--help` imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class PrepareSettings:
    source_lang: str
    target_lang: str
    train: Sequence[str]
    valid: str
    out: Path
    test: str | None = None
    attributes: Sequence[str] | None = None
    politeness_rules: str | dict[str, Any] = "default"  # a name, or the fields of a learned annotator
    label_files: Sequence[str] = ()  # names: PREFIX.NAME has a label or a number for each line
    corpus_labels: Sequence[Sequence[str]] = ()  # each a PREFIX and NAME=VALUE
    annotators: Sequence[str] = ()  # NAME=MODULE:FUNCTION, or the NAME of an entry point
    subword_model: Sequence[Path] = ()
    separate_vocabularies: bool = False
    vocab_size: int = 8000
    subword_type: str = "bpe"
    character_coverage: float = 1.0
    max_length: int = 250
    max_ratio: float = 4.0
    workers: int | None = None
    aligner: str = "auto"
    fast_align: Path | None = None
    style_train: Sequence[str] = ()
    style_valid: str | None = None
    style_test: str | None = None
    styles: Sequence[str] = ("informal", "formal")
    style_name: str = "formality"
    ds_tag: bool = False
    binarised: Path | None = None  # a data-bin of stock fairseq, in place of text
    held_out: Sequence[str] = ()  # prefixes of further splits, each of which is named by its last part
    tokens: str | None = None  # the tokenisation, if the dictionaries do not show it rightly

    @property
    def langs(self) -> tuple[str, str]:
        return self.source_lang, self.target_lang

    @property
    def prefixes(self) -> dict[str, Sequence[str]]:
        """The file prefixes of the parallel text in each split."""
        others = ({"test": [self.test]} if self.test else {}) | {Path(x).name: [x] for x in self.held_out}
        return {"train": self.train, "valid": [self.valid], **others}
