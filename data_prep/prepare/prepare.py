"""Turning raw parallel text into a fairseq data folder with annotations."""

from collections import Counter

import numpy as np

from data_prep.common.binarised import write_dictionary
from data_prep.common.files import new_folder
from data_prep.common.hardware import cores
from data_prep.common.manifest import Manifest
from data_prep.common.subwords import Vocabulary
from data_prep.common.text import corpus_file
from data_prep.prepare.attributes import add_monotonicity, add_own, add_style, describe_built_in, describe_own
from data_prep.prepare.checks import built_in_attributes, check_settings
from data_prep.prepare.encoding import Encoder, EncoderPool
from data_prep.prepare.own_attributes import OwnValues
from data_prep.prepare.parallel import Corpus, Part
from data_prep.prepare.settings import PrepareSettings
from data_prep.prepare.splits import TRAINING_SPLITS, encode_split, finish_split
from data_prep.prepare.styles import transfer_corpora
from data_prep.prepare.vocabulary import build_vocabulary


def prepare(settings: PrepareSettings, vocabulary: Vocabulary | None = None) -> Manifest:
    """Write the data folder `settings.out`. Give `vocabulary` to use the subwords of a pretrained model."""
    check_settings(settings, is_pretrained=vocabulary is not None)
    own = OwnValues(settings)
    names = built_in_attributes(settings, own)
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
            vocabulary = build_vocabulary(
                settings, [corpora[x] for x in TRAINING_SPLITS if x in corpora], workers
            )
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
        if transfer:
            attributes.append(add_style(translations, splits, settings))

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
            splits={name: finish_split(name, split, attributes, folder) for name, split in splits.items()},
            vocab_sizes=[len(side.symbols) for side in vocabulary[: 1 if vocabulary.joint else 2]],
            aligner=aligner,
            dropped=dict(sum((split.dropped for split in training), Counter[str]())),
        )
        manifest.save(folder)
    return manifest
