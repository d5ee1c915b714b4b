"""Writing a corpus as plain parallel text."""

import logging
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from data_prep.common.errors import InputError
from data_prep.corpora.archives import locate, unpack
from data_prep.corpora.catalogue import Corpus
from data_prep.corpora.download import matches
from data_prep.corpora.formats import Rows

logger = logging.getLogger(__name__)


def local_files(corpus: Corpus, data: Path) -> list[list[Path]]:
    """The files of each part. `data` is a folder, or the one file of a corpus that has only one."""
    if data.is_file() and len(corpus.parts) == 1:
        return [[data]]
    if not data.is_dir():
        raise InputError(f"{data} is not a folder")
    return [locate(archive, data) for archive, _ in corpus.parts]


def warn_of_other_editions(corpus: Corpus, files: list[list[Path]]) -> None:
    """Warn of a wrong checksum. It is no error: a local copy may be repacked or cut down on purpose."""
    for (archive, _), paths in zip(corpus.parts, files, strict=True):
        if paths[0].name == archive.name and not matches(archive, paths[0]):
            logger.warning("warning: %s is not the published file (%s)", paths[0], archive.checksum)


def write_corpus(corpus: Corpus, files: list[list[Path]], folder: Path) -> Counter[str]:
    """Write each split into `folder`, and return its number of pairs."""
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        outputs: dict[str, list[TextIO]] = {}
        for split, pair in _rows(corpus, files, folder):
            if split not in outputs:
                outputs[split] = [
                    stack.enter_context(
                        (folder / f"{split}.{lang}").open("w", encoding="utf-8", newline="\n")
                    )
                    for lang in ("en", corpus.lang)
                ]
            for output, text in zip(outputs[split], pair, strict=True):
                # News Commentary has carriage returns inside lines, where other tools would split.
                output.write(text.replace("\r", " ") + "\n")
            counts[split] += 1
    if empty := [split for split in ("train", "valid", "test") if not counts[split]]:
        raise InputError(f"no sentence pairs for {', '.join(empty)}: the corpus is too small, or misshapen")
    return counts


def _rows(corpus: Corpus, files: list[list[Path]], folder: Path) -> Rows:
    for (archive, read), paths in zip(corpus.parts, files, strict=True):
        logger.info("reading %s", paths[0])
        # Beside the output, because the system's temporary folder may be too small.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            yield from read(*unpack(archive, paths, Path(scratch)))
