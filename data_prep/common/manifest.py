"""The versioned description of a data folder, and access to its annotations."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.files import checksum, read_versioned, write_versioned
from data_prep.common.subwords import Vocabulary

MANIFEST_FILE = "manifest.json"
FORMAT, VERSION = "fairseq-control data", 3  # there is no 2: the formats share their numbers

# A model folder describes itself in this file. Annotators read the languages from it or the manifest.
MODEL_FILE = "config.json"
MODEL_FORMAT, MODEL_VERSION = "fairseq-control model", 3
TABLE_FILE = "alignment.npz"  # the alignment table, in a data or model folder

TRANSFER = "transfer_"  # begins the name of each split of monolingual rewrites
REWRITES = TRANSFER + "train"


@dataclass(frozen=True)
class Split:
    sentences: int
    checksums: dict[str, str]  # of the token files and the annotations that describe them
    corpora: list[int]  # the number of sentences from each corpus, in order


@dataclass(frozen=True)
class Manifest:
    source_lang: str
    target_lang: str
    attributes: list[Attribute]
    splits: dict[str, Split]
    vocab_sizes: list[int]  # one if the vocabulary is joint
    aligner: str | None
    dropped: dict[str, int]

    def save(self, folder: Path) -> None:
        """Writes the oldest version that holds the data. The subwords must be in the folder already."""
        fields = asdict(self)
        version = VERSION if needs_version_3(folder, fields["attributes"]) else 1
        write_versioned(folder / MANIFEST_FILE, FORMAT, version, fields)

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST_FILE
        if not path.is_file():
            raise InputError(
                f"{folder} has no {MANIFEST_FILE}; make the folder with `fairseq-control prepare`"
            )
        with read_versioned(path, FORMAT, VERSION) as fields:
            fields["attributes"] = [Attribute(**attribute) for attribute in fields["attributes"]]
            fields["splits"] = {name: Split(**split) for name, split in fields["splits"].items()}
            return cls(**fields)

    def verify(self, folder: Path, split: str) -> None:
        """Make sure that the split's annotations and tokens are the ones prepared together."""
        if split not in self.splits:
            raise InputError(f"{folder} has no split {split!r}; it has {', '.join(self.splits)}")
        for name, expected in self.splits[split].checksums.items():
            if not (folder / name).is_file():
                raise InputError(f"{folder / name} is missing; run `fairseq-control prepare` again")
            if checksum(folder / name) != expected:
                raise InputError(
                    f"{folder / name} belongs to other data than {MANIFEST_FILE} describes, so the "
                    "annotations would not match the text; run `fairseq-control prepare` again"
                )


def needs_version_3(folder: Path, attributes: Iterable[Mapping[str, Any]]) -> bool:
    """Whether a data or model folder has subwords other than SentencePiece's, or a learned annotator."""
    return Vocabulary.has_tokens(folder) or any(isinstance(x.get("rules"), dict) for x in attributes)


def annotation_path(folder: Path, split: str) -> Path:
    return folder / f"{split}.attributes.npy"


def open_annotations(folder: Path, split: str) -> np.ndarray:
    """Memory-mapped values: a row for each sentence, a column for each attribute of the manifest."""
    return np.load(annotation_path(folder, split), mmap_mode="r")
