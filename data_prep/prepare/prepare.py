"""Turning parallel text, or a stock data-bin, into a fairseq data folder with annotations."""

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.common.binarised import write_dictionary
from data_prep.common.files import new_folder
from data_prep.common.hardware import cores
from data_prep.common.manifest import Manifest
from data_prep.common.subwords import UNK, Vocabulary
from data_prep.common.subwords.stock import log_tokens
from data_prep.prepare.attributes import add_monotonicity, add_own, add_style, describe_built_in, describe_own
from data_prep.prepare.checks import built_in_attributes, check_settings
from data_prep.prepare.corpora import open_corpora
from data_prep.prepare.data_bin import with_splits_of
from data_prep.prepare.encoding import Encoder, EncoderPool
from data_prep.prepare.own_attributes import OwnValues
from data_prep.prepare.settings import PrepareSettings
from data_prep.prepare.splits import TRAINING_SPLITS, encode_split, finish_split

logger = logging.getLogger(__name__)


def prepare(settings: PrepareSettings, vocabulary: Vocabulary | None = None) -> Manifest:
    """Write the data folder `settings.out`. Give `vocabulary` to use the subwords of a pretrained model."""
    if settings.binarised:
        settings = with_splits_of(settings.binarised, settings)
    check_settings(settings, is_pretrained=vocabulary is not None)
    own = OwnValues(settings)
    settings = own.settings
    names = built_in_attributes(settings, own)
    langs, workers = settings.langs, settings.workers or cores()

    with new_folder(settings.out) as folder:
        corpora, vocabulary = open_corpora(settings, own, vocabulary)
        log_tokens(vocabulary)
        given = own.read(corpora)
        vocabulary.save(folder)
        with EncoderPool(Encoder(settings, vocabulary, names), workers) as pool:
            splits = {name: encode_split(corpora[name], pool, vocabulary, langs, folder) for name in corpora}
        translations = [splits[name] for name in settings.prefixes]
        for name, columns in given.items():
            add_own(splits[name], columns)
        aligner = add_monotonicity(translations, settings, folder) if "monotonicity" in names else None
        attributes = [describe_built_in(name, splits["train"], settings) for name in names]
        attributes += [
            describe_own(x, splits["train"]) for name, x in own.readers.items() if name not in names
        ]
        if settings.style_train:
            attributes.append(add_style(translations, splits, settings))

        training = [splits[name] for name in TRAINING_SPLITS if name in splits]
        counts = [np.sum([split.writers[side].counts for split in training], axis=0) for side in (0, 1)]
        _write_dictionaries(settings, vocabulary, counts, folder)
        _report_losses(vocabulary, counts, attributes)
        manifest = Manifest(
            settings.source_lang,
            settings.target_lang,
            attributes,
            splits={name: finish_split(name, split, attributes, folder) for name, split in splits.items()},
            vocab_sizes=[len(side.symbols) for side in vocabulary[: 1 if vocabulary.joint else 2]],
            aligner=aligner,
            dropped=dict(sum((split.dropped for split in training), Counter[str]())),
        )
        manifest.save(folder)
    return manifest


def _write_dictionaries(
    settings: PrepareSettings, vocabulary: Vocabulary, counts: Sequence[np.ndarray], folder: Path
) -> None:
    for side, name in enumerate(f"dict.{lang}.txt" for lang in settings.langs):
        if settings.binarised:
            shutil.copyfile(settings.binarised / name, folder / name)
        else:
            # fairseq calls two dictionaries joint only if they are equal.
            side_counts = counts[0] + counts[1] if vocabulary.joint else counts[side]
            write_dictionary(folder / name, vocabulary[side].symbols, side_counts)


def _report_losses(
    vocabulary: Vocabulary, counts: Sequence[np.ndarray], attributes: Sequence[Attribute]
) -> None:
    """Say what a stock dictionary could not hold of the training text."""
    for subwords, own in zip(vocabulary, counts, strict=True):
        if subwords.tokens and own[UNK]:
            logger.info(f"{subwords.tokens.lang}: {own[UNK]:,} of {own.sum():,} training tokens are unknown")
    for attribute in attributes if vocabulary.target.is_lower_cased else ():
        if missing := [level for level, count in attribute.level_counts.items() if not count]:
            logger.warning(
                f"no pair has {attribute.name}={missing[0]}, which lower case may hide; "
                "prepare the cased text with --pretrained, or give labels"
            )
