"""Telling a damaged model from a sound one, by its checksums and by the values of its weights.

The checksums have a file of their own, so a release that does not know them still opens the folder.
"""

import hashlib
import json
import re
from pathlib import Path

import numpy as np

from data_prep.common.errors import InputError
from data_prep.common.manifest import MODEL_FILE
from data_prep.common.subwords import DICTIONARY_SUFFIX, Vocabulary
from fairseq_control.store.cache import cached_checksum

WEIGHTS_FILE, CHECKSUMS_FILE = "model.safetensors", "checksums.json"
# Embeddings, the scales of norms and the first factor of a low-rank update. Other weights may start as zeros.
NEVER_ZERO = re.compile(r"(norm\w*|embed_tokens|shared)\.weight$|\.down$")


def write_checksums(folder: Path) -> None:
    """Records a model folder as it is now. Whatever rewrites one on purpose must call this afterwards."""
    (folder / CHECKSUMS_FILE).write_text(json.dumps(_checksums(folder), indent=1) + "\n", "utf-8")


def verify_checksums(folder: Path) -> None:
    """Refuses a model folder that has changed since it was written. An old one has no checksums."""
    if not (path := folder / CHECKSUMS_FILE).exists():
        return
    try:
        expected, found = dict(json.loads(path.read_bytes())), _checksums(folder)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from error
    for name in expected | found:
        if expected.get(name) != found.get(name):
            fault = "is damaged, or belongs to another model" if name in found else "is missing"
            raise InputError(
                f"{folder / name} {fault}, according to {CHECKSUMS_FILE}; copy or make the model folder again"
            )


def check_values(name: str, tensor: np.ndarray, holder: object) -> None:
    """Refuses a tensor that no trained model has. `holder` is its file or its model."""
    extremes = tensor.min(initial=0), tensor.max(initial=0)
    if not np.isfinite(extremes).all():
        raise InputError(f"{holder} is damaged, or its training diverged: {name} holds NaN or infinity")
    if not any(extremes) and NEVER_ZERO.search(name):
        raise InputError(f"{holder} is damaged: {name} holds only zeros")


def _checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of the weights, of the subwords, and of the configuration's architecture and dials.

    The rest of the configuration is left out, because a user edits it when the base model moves.
    """
    subwords = Vocabulary.files(folder)
    files = [folder / WEIGHTS_FILE, *subwords, *(x.with_suffix(DICTIONARY_SUFFIX) for x in subwords)]
    config = json.loads((folder / MODEL_FILE).read_bytes(), parse_int=float)  # an editor may write 1.0 as 1
    shape = json.dumps([config["architecture"], config["dials"]])  # unsorted: the order of levels matters
    return {MODEL_FILE: hashlib.sha256(shape.encode()).hexdigest()} | {
        file.name: cached_checksum(file) for file in files if file.is_file()
    }
