"""Adding the attribute values that need a whole split, and describing each attribute for the manifest."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_prep import politeness
from data_prep.alignment import train_aligner
from data_prep.annotate.annotator import describe
from data_prep.annotate.labels import LabelReader
from data_prep.common.attribute import OWN, Attribute
from data_prep.common.manifest import REWRITES, TABLE_FILE
from data_prep.common.text import read_pairs
from data_prep.prepare import ds_tag
from data_prep.prepare.own_attributes import overlaid
from data_prep.prepare.parallel import progress
from data_prep.prepare.settings import PrepareSettings
from data_prep.prepare.splits import EncodedSplit
from data_prep.prepare.styles import style_levels


def add_own(split: EncodedSplit, columns: dict[str, np.ndarray]) -> None:
    for name, values in columns.items():
        split.values[name] = overlaid(values[np.concatenate(split.is_kept)], split.values.get(name, math.nan))


def describe_own(reader: LabelReader, train: EncodedSplit) -> Attribute:
    attribute = describe(reader.name, train.values[reader.name], reader.levels, rules=OWN)
    attribute.check_learnable()
    return attribute


def describe_built_in(name: str, train: EncodedSplit, settings: PrepareSettings) -> Attribute:
    if name != "politeness":
        return describe(name, train.values[name], {})
    levels = politeness.levels(settings.target_lang, settings.politeness_rules)
    return describe(name, train.values[name], levels, rules=settings.politeness_rules)


def add_style(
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


def add_monotonicity(splits: Sequence[EncodedSplit], settings: PrepareSettings, folder: Path) -> str:
    """Train the aligner on the first split, measure every split, and return which aligner ran."""
    train = splits[0]
    pairs = progress(read_pairs(*train.kept_text), "aligning", len(train.writers[0]))
    aligner, links = train_aligner(pairs, settings.aligner, settings.fast_align)
    aligner.save(folder / TABLE_FILE)
    for split in splits:
        split_links = links if split is train else aligner.align(read_pairs(*split.kept_text))
        split.values["monotonicity"] = split_links.deviation()
    return aligner.kind
