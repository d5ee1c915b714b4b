"""Raw parallel text to a fairseq data folder with annotations."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from data_prep import politeness
from data_prep.alignment import TABLE_FILE, choose_aligner, train_aligner
from data_prep.annotation import describe, word_pairs
from data_prep.attribute import BUILT_IN
from data_prep.binarised import TokenWriter, write_dictionary
from data_prep.encoding import Encoder, EncoderPool
from data_prep.errors import InputError
from data_prep.files import checksum, new_folder
from data_prep.manifest import Manifest, Split, annotation_path
from data_prep.settings import PrepareSettings
from data_prep.subwords import Subwords, Vocabulary
from data_prep.text import Pair, corpus_file, read_pairs

T = TypeVar("T")

# Subwords are learned from an even sample of this size, which bounds time and memory.
SAMPLE_CHARACTERS = 30_000_000


class Corpus:
    """Parallel files, read through once on opening so that a fault shows before any long work."""

    def __init__(self, name: str, prefixes: Sequence[str], langs: Sequence[str]) -> None:
        self.name = name
        self.files = [[corpus_file(prefix, lang) for lang in langs] for prefix in prefixes]
        self.pairs = self.characters = 0
        for source, target in _progress(self, f"checking {name}"):
            self.pairs += 1
            self.characters += len(source.strip()) + len(target.strip())
        if not self.characters:
            raise InputError(f"{self.files[0][0]} and {self.files[0][1]} hold no text")

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(read_pairs(*files) for files in self.files)


@dataclass
class EncodedSplit:
    writers: list[TokenWriter]
    values: dict[str, np.ndarray]
    dropped: Counter[str]
    kept_text: list[Path]  # scratch files, for the aligner


def prepare(settings: PrepareSettings) -> Manifest:
    names = _checked_attributes(settings)
    langs = [settings.source_lang, settings.target_lang]
    workers = settings.workers or _cores()
    prefixes = {"train": settings.train, "valid": [settings.valid]}
    if settings.test:
        prefixes["test"] = [settings.test]

    with new_folder(settings.out) as folder:
        corpora = {name: Corpus(name, prefixes[name], langs) for name in prefixes}
        vocabulary = _vocabulary(settings, corpora["train"], workers)
        vocabulary.save(folder)
        with EncoderPool(Encoder(settings, vocabulary, names), workers) as pool:
            splits = {name: _encode(corpora[name], pool, vocabulary, langs, folder) for name in corpora}
        aligner = _add_monotonicity(splits, settings, folder) if "monotonicity" in names else None

        train = splits["train"]
        counts = [writer.counts for writer in train.writers]
        for side, lang in enumerate(langs):
            # fairseq calls two dictionaries joint only if they are equal.
            side_counts = counts[0] + counts[1] if vocabulary.joint else counts[side]
            write_dictionary(folder / f"dict.{lang}.txt", vocabulary[side].symbols, side_counts)
        manifest = Manifest(
            settings.source_lang,
            settings.target_lang,
            attributes=[
                describe(name, settings.target_lang, settings.politeness_rules, train.values[name])
                for name in names
            ],
            splits={name: _finish(name, split, names, folder) for name, split in splits.items()},
            vocab_sizes=[len(side.symbols) for side in vocabulary[: 1 if vocabulary.joint else 2]],
            aligner=aligner,
            dropped=dict(train.dropped),
        )
        manifest.save(folder)
    return manifest


def _checked_attributes(settings: PrepareSettings) -> list[str]:
    """The attributes to annotate, once the settings are known to make sense."""
    for lang in (settings.source_lang, settings.target_lang):
        if not re.fullmatch(r"\w+", lang):
            raise InputError(
                f"fairseq's file names need a language code of letters, digits and _, not {lang!r}"
            )
    if settings.source_lang == settings.target_lang:
        raise InputError("the source and target languages must differ")
    if not settings.max_ratio >= 1:
        raise InputError("--max-ratio must be at least 1")
    if not 0.98 <= settings.character_coverage <= 1:
        raise InputError("--character-coverage must be from 0.98 to 1")
    if len(settings.subword_model) > 2 or (
        settings.separate_vocabularies and len(settings.subword_model) == 1
    ):
        raise InputError("--subword-model takes one joint model, or a source and a target model")
    names = settings.attributes
    if names is None:
        has_politeness = settings.target_lang in politeness.languages()
        names = [name for name in BUILT_IN if name != "politeness" or has_politeness]
    for name in names:
        if name not in BUILT_IN:
            raise InputError(f"unknown attribute {name!r}; choose from {', '.join(BUILT_IN)}")
    if "politeness" in names:
        politeness.check(settings.target_lang, settings.politeness_rules)
    if "monotonicity" in names:
        word_pairs(settings.source_lang, settings.target_lang, [])  # a missing dependency shows now
        choose_aligner(settings.aligner, settings.fast_align)
    return [name for name in BUILT_IN if name in names]


def _vocabulary(settings: PrepareSettings, corpus: Corpus, threads: int) -> Vocabulary:
    if settings.subword_model:
        models = [Subwords.load(path) for path in settings.subword_model]
    else:
        stride = 1 + corpus.characters // SAMPLE_CHARACTERS
        sample = list(islice(_progress(corpus, "learning subwords", corpus.pairs), 0, None, stride))
        texts = zip(*sample, strict=True) if settings.separate_vocabularies else [chain(*sample)]
        models = [Subwords.train(text, settings, threads) for text in texts]
    return Vocabulary(models[0], models[-1])


def _encode(
    corpus: Corpus, pool: EncoderPool, vocabulary: Vocabulary, langs: Sequence[str], folder: Path
) -> EncodedSplit:
    """Only training data is filtered: valid and test keep a row for every line."""
    stem = f"{corpus.name}.{'-'.join(langs)}"
    writers = [TokenWriter(folder / f"{stem}.{langs[i]}", len(vocabulary[i].symbols)) for i in (0, 1)]
    kept_text = [folder / f"{stem}.{lang}.txt" for lang in langs]
    values: dict[str, list[np.ndarray]] = {}
    dropped: Counter[str] = Counter()
    pairs = _progress(corpus, f"annotating {corpus.name}", corpus.pairs)
    for chunk in pool.encode(pairs, filtered=corpus.name == "train"):
        for side, sentences in enumerate((chunk.source, chunk.target)):
            writers[side].add(sentences)
            with kept_text[side].open("a", encoding="utf-8", newline="\n") as file:
                file.writelines(f"{pair[side]}\n" for pair in chunk.words)
        for name, column in chunk.values.items():
            values.setdefault(name, []).append(column)
        dropped += chunk.dropped
    if dropped.total() == corpus.pairs:
        reasons = ", ".join(f"{count} with {reason}" for reason, count in dropped.items())
        raise InputError(f"every training pair was dropped: {reasons}")
    return EncodedSplit(writers, {name: np.concatenate(values[name]) for name in values}, dropped, kept_text)


def _add_monotonicity(splits: dict[str, EncodedSplit], settings: PrepareSettings, folder: Path) -> str:
    """Returns which aligner ran."""
    train = splits["train"]
    pairs = _progress(read_pairs(*train.kept_text), "aligning", len(train.values["length"]))
    aligner, links = train_aligner(pairs, settings.aligner, settings.fast_align)
    aligner.save(folder / TABLE_FILE)
    for split in splits.values():
        split_links = links if split is train else aligner.align(read_pairs(*split.kept_text))
        split.values["monotonicity"] = split_links.deviation()
    return aligner.kind


def _finish(name: str, split: EncodedSplit, attributes: Sequence[str], folder: Path) -> Split:
    table = np.empty((len(split.values["length"]), len(attributes)), np.float32)
    for column, attribute in enumerate(attributes):
        table[:, column] = split.values[attribute]
    files = [annotation_path(folder, name)]
    np.save(files[0], table)
    for writer, scratch in zip(split.writers, split.kept_text, strict=True):
        writer.finish()
        files += [writer.tokens_path, writer.index_path]
        scratch.unlink()
    return Split(len(table), {path.name: checksum(path) for path in files})


def _progress(items: Iterable[T], stage: str, total: int | None = None) -> Iterable[T]:
    return tqdm(items, desc=stage, total=total, unit=" pairs", unit_scale=True, mininterval=1)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
