"""Monolingual rewrites between two styles, from which a model learns a style dial."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_prep.common.attribute import BUILT_IN, OPTIONS, checked_name
from data_prep.common.errors import InputError
from data_prep.common.manifest import TRANSFER
from data_prep.common.text import find_corpus_file, read_lines, read_pairs
from data_prep.prepare.parallel import Part, has_equal_sides
from data_prep.prepare.settings import PrepareSettings

logger = logging.getLogger(__name__)

# The values of the two styles. The first stands for the paper's informal style, the second for its formal.
FIRST, SECOND = 1.0, 2.0
NO_STYLE = "unknown"


def style_levels(settings: PrepareSettings) -> dict[str, float]:
    return dict(zip((style.lower() for style in settings.styles), (FIRST, SECOND), strict=True))


def three_way(is_first: np.ndarray, is_second: np.ndarray) -> np.ndarray:
    """The style value of each sentence. One of neither style gets NaN, and is trained as neutral."""
    return np.select([is_first, is_second], [FIRST, SECOND], np.nan)


def style_file(prefix: str | Path, style: str, lang: str) -> Path:
    """`PREFIX.STYLE`, or else `PREFIX.STYLE.LANG`. Either may end in `.gz`."""
    if path := find_corpus_file(prefix, style) or find_corpus_file(prefix, f"{style}.{lang}"):
        return path
    raise InputError(f"neither {prefix}.{style} nor {prefix}.{style}.{lang} exists, plain or as .gz")


def transfer_parts(settings: PrepareSettings) -> dict[str, list[Part]]:
    """The splits of rewrites, each in both directions."""
    if not settings.style_train:
        for name in ("style_valid", "style_test", "styles", "style_name", "ds_tag"):
            if getattr(settings, name) != getattr(PrepareSettings, name):
                raise InputError(f"--{name.replace('_', '-')} needs --style-train")
        return {}
    _check_names(settings.style_name, settings.styles)
    prefixes = {"train": settings.style_train, "valid": [settings.style_valid], "test": [settings.style_test]}
    return {
        TRANSFER + split: [part for x in given if x for part in _directions(x, settings, split == "train")]
        for split, given in prefixes.items()
        if any(given)
    }


def _directions(prefix: str, settings: PrepareSettings, is_training: bool) -> list[Part]:
    first, second = files = [style_file(prefix, style, settings.target_lang) for style in settings.styles]
    for style, file in zip(settings.styles, files, strict=True):
        if not any(map(str.strip, read_lines(file))):
            raise InputError(f"the style {style} has no examples: {file} holds no text")
    is_equal = Counter(map(has_equal_sides, read_pairs(first, second)))
    if not is_equal[False]:
        raise InputError(f"{first} and {second} hold the same text, so they show no difference in style")
    # Such pairs teach nothing about the styles, and in real rewrites they can outnumber those that do.
    if is_training and is_equal[True]:
        counts = f"{is_equal[True]:,} of {is_equal.total():,}"
        logger.info("%s: %s rewrites are the same in both styles, and are left out", prefix, counts)
    return [Part(first, second, SECOND, is_training), Part(second, first, FIRST, is_training)]


def _check_names(name: str, styles: Sequence[str]) -> None:
    if len(styles) != 2 or styles[0].lower() == styles[1].lower():
        raise InputError(f"--styles takes two different names, as in informal,formal; got {','.join(styles)}")
    checked_name("--style-name", name, (NO_STYLE, *BUILT_IN, *OPTIONS))
    for style in styles:
        checked_name("--styles", style, (NO_STYLE,))
