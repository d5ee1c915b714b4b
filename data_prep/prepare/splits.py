"""Encoding one split, and writing its token files and annotations."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.common.binarised import TokenWriter
from data_prep.common.errors import InputError
from data_prep.common.files import checksum
from data_prep.common.manifest import REWRITES, Split, annotation_path
from data_prep.common.subwords import Vocabulary
from data_prep.prepare.encoding import EncoderPool
from data_prep.prepare.parallel import Corpus, progress

TRAINING_SPLITS = ("train", REWRITES)


@dataclass
class EncodedSplit:
    """A split whose tokens are written, and whose attribute values are still being collected."""

    writers: list[TokenWriter]  # source and target
    values: dict[str, np.ndarray]
    styles: np.ndarray
    dropped: Counter[str]  # pairs, by reason
    kept_text: list[Path]  # scratch files, for the aligner
    is_kept: list[np.ndarray]  # for each corpus, by line


def encode_split(
    corpus: Corpus, pool: EncoderPool, vocabulary: Vocabulary, langs: Sequence[str], folder: Path
) -> EncodedSplit:
    """Encode and annotate a split. Only training data is filtered: valid and test keep every line."""
    stem = f"{corpus.name}.{'-'.join(langs)}"
    writers = [TokenWriter(folder / f"{stem}.{langs[i]}", len(vocabulary[i].symbols)) for i in (0, 1)]
    kept_text = [folder / f"{stem}.{lang}.txt" for lang in langs]
    values: dict[str, list[np.ndarray]] = {}
    dropped: Counter[str] = Counter()
    styles = []
    is_kept: list[list[np.ndarray]] = []
    with progress(None, f"annotating {corpus.name}", corpus.pairs) as bar:
        for part in corpus.parts:
            # A rewrite's length and word order would give its style away, so it has no other attributes.
            filtered, annotated = corpus.name in TRAINING_SPLITS, math.isnan(part.style)
            is_kept.append([])
            for chunk in pool.encode(part.rows(), filtered, annotated):
                for side, sentences in enumerate((chunk.source, chunk.target)):
                    writers[side].add(sentences)
                    with kept_text[side].open("a", encoding="utf-8", newline="\n") as file:
                        file.writelines(f"{pair[side]}\n" for pair in chunk.words)
                for name, column in chunk.values.items():
                    values.setdefault(name, []).append(column)
                styles.append(np.full(len(chunk.target.sizes), part.style, np.float32))
                dropped += chunk.dropped
                is_kept[-1].append(chunk.is_kept)
                bar.update(len(chunk.is_kept))
    if dropped.total() == corpus.pairs:
        reasons = ", ".join(f"{count} with {reason}" for reason, count in dropped.items())
        raise InputError(f"every training pair of {corpus.parts[0].target} was dropped: {reasons}")
    columns = {name: np.concatenate(values[name]) for name in values}
    return EncodedSplit(
        writers, columns, np.concatenate(styles), dropped, kept_text, list(map(np.concatenate, is_kept))
    )


def finish_split(name: str, split: EncodedSplit, attributes: Sequence[Attribute], folder: Path) -> Split:
    """Write the annotations and the token indices, and return the split's entry in the manifest."""
    table = np.empty((len(split.writers[0]), len(attributes)), np.float32)
    for column, attribute in enumerate(attributes):
        table[:, column] = split.values.get(attribute.name, np.nan)
    files = [annotation_path(folder, name)]
    np.save(files[0], table)
    for writer, scratch in zip(split.writers, split.kept_text, strict=True):
        writer.finish()
        files += [writer.tokens_path, writer.index_path]
        scratch.unlink()
    return Split(
        len(table), {path.name: checksum(path) for path in files}, [int(x.sum()) for x in split.is_kept]
    )
