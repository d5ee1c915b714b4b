"""Raw parallel text to a fairseq data folder with annotations."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from data_prep import politeness
from data_prep.alignment import choose_aligner, train_aligner
from data_prep.annotate.annotator import describe, word_pairs
from data_prep.annotate.labels import LabelReader
from data_prep.common.attribute import BUILT_IN, OWN, Attribute
from data_prep.common.binarised import TokenWriter, write_dictionary
from data_prep.common.errors import InputError
from data_prep.common.files import checksum, new_folder
from data_prep.common.hardware import cores
from data_prep.common.manifest import REWRITES, TABLE_FILE, Manifest, Split, annotation_path
from data_prep.common.subwords import Subwords, Vocabulary
from data_prep.common.text import Pair, corpus_file, read_pairs
from data_prep.prepare import ds_tag
from data_prep.prepare.encoding import Encoder, EncoderPool
from data_prep.prepare.own_attributes import OwnValues, overlaid
from data_prep.prepare.parallel import Corpus, Part, progress
from data_prep.prepare.settings import PrepareSettings
from data_prep.prepare.styles import style_levels, transfer_corpora

# Subwords are learned from an even sample of this size, which bounds time and memory.
SAMPLE_CHARACTERS = 30_000_000

TRAINING_SPLITS = ("train", REWRITES)


@dataclass
class EncodedSplit:
    writers: list[TokenWriter]
    values: dict[str, np.ndarray]
    styles: np.ndarray
    dropped: Counter[str]
    kept_text: list[Path]  # scratch files, for the aligner
    is_kept: list[np.ndarray]  # for each corpus, by line


def prepare(settings: PrepareSettings, vocabulary: Vocabulary | None = None) -> Manifest:
    """`vocabulary` is that of a pretrained model."""
    for name in ("vocab_size", "subword_type", "character_coverage", "separate_vocabularies"):
        if vocabulary and getattr(settings, name) != getattr(PrepareSettings, name):
            raise InputError(f"--{name.replace('_', '-')} would do nothing: --pretrained brings its subwords")
    own = OwnValues(settings)
    names = _checked_attributes(settings, own)
    langs = [settings.source_lang, settings.target_lang]
    workers = settings.workers or cores()

    with new_folder(settings.out) as folder:
        transfer = transfer_corpora(settings)
        corpora = {
            name: Corpus(name, [Part(own.source_of(x), corpus_file(x, langs[1])) for x in given])
            for name, given in settings.prefixes.items()
        } | transfer
        given = own.read(corpora)
        if vocabulary is None:
            vocabulary = _vocabulary(settings, [corpora[x] for x in TRAINING_SPLITS if x in corpora], workers)
        vocabulary.save(folder)
        with EncoderPool(Encoder(settings, vocabulary, names), workers) as pool:
            splits = {name: _encode(corpora[name], pool, vocabulary, langs, folder) for name in corpora}
        translations = [splits[name] for name in settings.prefixes]
        for name, columns in given.items():
            _add_own(splits[name], columns)
        aligner = _add_monotonicity(translations, settings, folder) if "monotonicity" in names else None
        attributes = [_describe(name, splits["train"], settings) for name in names]
        attributes += [
            _describe_own(x, splits["train"]) for name, x in own.readers.items() if name not in names
        ]
        if transfer:
            attributes.append(_add_style(translations, splits, settings))

        training = [splits[name] for name in TRAINING_SPLITS if name in splits]
        counts = [np.sum([split.writers[side].counts for split in training], axis=0) for side in (0, 1)]
        for side, lang in enumerate(langs):
            # fairseq calls two dictionaries joint only if they are equal.
            side_counts = counts[0] + counts[1] if vocabulary.joint else counts[side]
            write_dictionary(folder / f"dict.{lang}.txt", vocabulary[side].symbols, side_counts)
        manifest = Manifest(
            settings.source_lang,
            settings.target_lang,
            attributes,
            splits={name: _finish(name, split, attributes, folder) for name, split in splits.items()},
            vocab_sizes=[len(side.symbols) for side in vocabulary[: 1 if vocabulary.joint else 2]],
            aligner=aligner,
            dropped=dict(sum((split.dropped for split in training), Counter[str]())),
        )
        manifest.save(folder)
    return manifest


def _checked_attributes(settings: PrepareSettings, own: OwnValues) -> list[str]:
    """The built-in attributes to annotate, once the settings are known to make sense."""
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
        names = ["length", "monotonicity", *["politeness"] * has_politeness]
    names = [name for name in names if name not in own.readers] + list(own.corrected)
    for name in names:
        if name not in BUILT_IN:
            raise InputError(
                f"unknown attribute {name!r}; choose from {', '.join(BUILT_IN)}, "
                "or give its values by --label-files, --label or --annotator"
            )
    if "politeness" in names:
        politeness.check(settings.target_lang, settings.politeness_rules)
    if "monotonicity" in names:
        word_pairs(settings.source_lang, settings.target_lang, [])  # a missing dependency shows now
        choose_aligner(settings.aligner, settings.fast_align)
    if settings.ds_tag and settings.style_train:  # without rewrites, the option itself is refused
        ds_tag.check_installed()
    return [name for name in BUILT_IN if name in names]


def _vocabulary(settings: PrepareSettings, corpora: Sequence[Corpus], threads: int) -> Vocabulary:
    if settings.subword_model:
        models = [Subwords.load(path) for path in settings.subword_model]
    else:
        sample = [pair for corpus in corpora for pair in _sample(corpus)]
        texts = zip(*sample, strict=True) if settings.separate_vocabularies else [chain(*sample)]
        models = [
            Subwords.train(
                text,
                size=settings.vocab_size,
                kind=settings.subword_type,
                character_coverage=settings.character_coverage,
                threads=threads,
            )
            for text in texts
        ]
    return Vocabulary(models[0], models[-1])


def _sample(corpus: Corpus) -> Iterator[Pair]:
    stride = 1 + corpus.characters // SAMPLE_CHARACTERS
    return islice(progress(corpus, "learning subwords", corpus.pairs), 0, None, stride)


def _encode(
    corpus: Corpus, pool: EncoderPool, vocabulary: Vocabulary, langs: Sequence[str], folder: Path
) -> EncodedSplit:
    """Only training data is filtered: valid and test keep a row for every line."""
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
            for chunk in pool.encode(read_pairs(part.source, part.target), filtered, annotated):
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


def _add_own(split: EncodedSplit, columns: dict[str, np.ndarray]) -> None:
    for name, values in columns.items():
        split.values[name] = overlaid(values[np.concatenate(split.is_kept)], split.values.get(name, math.nan))


def _describe_own(reader: LabelReader, train: EncodedSplit) -> Attribute:
    attribute = describe(reader.name, train.values[reader.name], reader.levels, rules=OWN)
    attribute.check_learnable()
    return attribute


def _describe(name: str, train: EncodedSplit, settings: PrepareSettings) -> Attribute:
    if name != "politeness":
        return describe(name, train.values[name], {})
    levels = politeness.levels(settings.target_lang)
    return describe(name, train.values[name], levels, rules=settings.politeness_rules)


def _add_style(
    translations: Sequence[EncodedSplit], splits: dict[str, EncodedSplit], settings: PrepareSettings
) -> Attribute:
    rewrites, name = splits[REWRITES], settings.style_name.lower()
    if settings.ds_tag:
        tags = ds_tag.ds_tags(rewrites.writers[1], rewrites.styles, [x.writers[1] for x in translations])
        for split, styles in zip(translations, tags, strict=True):
            split.styles = styles
    for split in splits.values():
        split.values[name] = split.styles
    values = np.concatenate([translations[0].styles, rewrites.styles])
    return describe(name, values, style_levels(settings), is_style=True)


def _add_monotonicity(splits: Sequence[EncodedSplit], settings: PrepareSettings, folder: Path) -> str:
    """Returns which aligner ran."""
    train = splits[0]
    pairs = progress(read_pairs(*train.kept_text), "aligning", len(train.writers[0]))
    aligner, links = train_aligner(pairs, settings.aligner, settings.fast_align)
    aligner.save(folder / TABLE_FILE)
    for split in splits:
        split_links = links if split is train else aligner.align(read_pairs(*split.kept_text))
        split.values["monotonicity"] = split_links.deviation()
    return aligner.kind


def _finish(name: str, split: EncodedSplit, attributes: Sequence[Attribute], folder: Path) -> Split:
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
