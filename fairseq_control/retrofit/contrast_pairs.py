"""Making the contrasts of a training split with the base model, and giving them their controls."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_prep import politeness
from data_prep.common.attribute import LEAST_EXAMPLES
from data_prep.common.errors import InputError
from data_prep.common.subwords import UNK
from data_prep.languages import language
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.values import controls_from_values
from fairseq_control.retrofit.contrasts import Contrast, contrasts
from fairseq_control.retrofit.examples import Batch, Examples
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.segment import Segment
from fairseq_control.translate.translator import Translator

PAIRS_PER_SOURCE = 50  # that are read, since few sources have something to leave out
SHOWN_REGISTER_RATE = 0.3  # so that the two dials are also trained together

logger = logging.getLogger(__name__)


def contrast_pairs(untrained: Path, examples: Examples, settings: RetrofitSettings) -> Batch:
    """All contrasts in one batch. `untrained` is a model folder that translates as the base model does."""
    base, rng = Translator.load(untrained, device=settings.device), np.random.default_rng(settings.seed)
    source, target = base.vocabulary

    def translate(texts: Sequence[str]) -> list[str]:
        results = base.translate_segments([Segment(text) for text in texts], SearchOptions(beam=2))
        return ["" if result.problems else result.text for result in results]

    logger.info(f"making contrasts of length from up to {settings.contrasts:,} sources")
    rows = rng.permutation(np.flatnonzero(examples.is_usable))[: PAIRS_PER_SOURCE * settings.contrasts]
    pairs = [(source.decode(examples.sources[x]), target.decode(examples.targets[x])) for x in rows]
    found = contrasts(
        pairs, settings.contrasts, translate, language(base.source_lang), language(base.target_lang)
    )
    values = _values(found, examples.dials, base.target_lang, rng)
    sources, targets = source.encode([x.source for x in found]), target.encode([x.target for x in found])
    kept = [row for row, own in enumerate(targets) if UNK not in own and not np.isnan(values[row]).all()]
    shorter = sum(found[row].share < 1 for row in kept)
    if shorter < LEAST_EXAMPLES:
        raise InputError(
            f"only {shorter} shorter translations passed the checks, and the dial needs {LEAST_EXAMPLES}; "
            "raise --contrasts, add longer sentences, or leave --contrasts out"
        )
    logger.info(f"{shorter:,} shorter and {len(kept) - shorter:,} longer translations passed the checks")
    return Batch([sources[x] for x in kept], [targets[x] for x in kept], controls_from_values(values[kept]))


def _values(found: Sequence[Contrast], dials: Dials, lang: str, rng: np.random.Generator) -> np.ndarray:
    """Each contrast's value of each attribute, or none at all if it must be left out.

    A target in another register than the base model's must ask for it, or shortening would learn to say du.
    """
    values = np.full((len(found), len(dials.names)), np.nan)
    values[:, dials.names.index("length")] = [x.share for x in found]
    if not language(lang).address_forms or not language(lang).politeness_annotator:
        return values
    dial = next((x for x in dials.attributes if x.name == "politeness" and not x.is_own), None)
    for row, contrast in zip(values, found, strict=True):
        own, free = politeness.label(lang, [contrast.target, contrast.free], [contrast.source] * 2)
        if own == "unknown":
            continue
        if dial and (own != free or rng.random() < SHOWN_REGISTER_RATE):
            row[dials.names.index("politeness")] = dial.levels[own]
        elif own != free:
            row[:] = np.nan
    return values
