"""Making the contrasts of a training split and of marked sentences, and giving them their controls."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from data_prep import politeness
from data_prep.common.attribute import LEAST_EXAMPLES
from data_prep.common.errors import InputError
from data_prep.common.subwords import UNKNOWN_SIGN
from data_prep.languages import language
from fairseq_control.controls.dials import RELATIVE_RANGE, Dials
from fairseq_control.controls.values import controls_from_values
from fairseq_control.retrofit.contrasts import Contrast, corpus_contrasts, marked_contrasts
from fairseq_control.retrofit.examples import Batch, Examples
from fairseq_control.retrofit.marked import MarkedSentence
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.segment import Segment
from fairseq_control.translate.translator import Translator

PAIRS_PER_SOURCE = 50  # that are read, since few sources have something to leave out
SHOWN_REGISTER_RATE = 0.3  # so that the two dials are also trained together
REGISTERS = (None, "informal")  # in which the marked sentences are translated, by turns

logger = logging.getLogger(__name__)


def contrast_pairs(
    folder: Path, examples: Examples, marked: Sequence[MarkedSentence], settings: RetrofitSettings
) -> Batch:
    """All contrasts in one batch. The model in `folder` has learned all its dials but length."""
    model, rng = Translator.load(folder, device=settings.device), np.random.default_rng(settings.seed)
    source, target = model.vocabulary
    source_lang, target_lang = language(model.source_lang), language(model.target_lang)

    def translate(texts: Sequence[str], register: str | None = None) -> list[str]:
        request = model.parser.parse(f"politeness={register}" if register else "")
        results = model.translate_segments([Segment(text, request) for text in texts], SearchOptions(beam=2))
        return ["" if result.problems else result.text for result in results]

    logger.info(f"making contrasts of length from up to {settings.contrasts + len(marked):,} sources")
    rows = rng.permutation(np.flatnonzero(examples.is_usable))[: PAIRS_PER_SOURCE * settings.contrasts]
    pairs = [(source.decode(examples.sources[x]), target.decode(examples.targets[x])) for x in rows]
    found = corpus_contrasts(pairs, settings.contrasts, translate, source_lang, target_lang)
    values = _values(found, examples.dials, model.target_lang, rng)
    registers = REGISTERS if examples.dials.narrow_politeness else (None,)
    for index, register in enumerate(registers):
        own = marked_contrasts(
            marked[index :: len(registers)], partial(translate, register=register), target_lang, rng
        )
        found += own
        values = np.vstack([values, _values(own, examples.dials, model.target_lang, rng, register)])
    sources, targets = source.encode([x.source for x in found]), target.encode([x.target for x in found])
    kept = [
        row for row, x in enumerate(found) if UNKNOWN_SIGN not in x.target and not np.isnan(values[row]).all()
    ]
    shorter = sum(found[row].share < 1 for row in kept)
    if shorter < LEAST_EXAMPLES:
        raise InputError(
            f"only {shorter} shorter translations passed the checks, and the dial needs {LEAST_EXAMPLES}; "
            "raise --contrasts, or add longer sentences"
        )
    logger.info(f"{shorter:,} shorter and {len(kept) - shorter:,} other translations passed the checks")
    return Batch([sources[x] for x in kept], [targets[x] for x in kept], controls_from_values(values[kept]))


def _values(
    found: Sequence[Contrast], dials: Dials, lang: str, rng: np.random.Generator, register: str | None = None
) -> np.ndarray:
    """Each contrast's value of each attribute, or none at all if it must be left out.

    `register` is the one that they were translated with. A target in another register than the neutral
    translation's must ask for it, or shortening would learn to say du.
    """
    values = np.full((len(found), len(dials.names)), np.nan)
    values[:, dials.names.index("length")] = np.clip([x.share * x.excess for x in found], *RELATIVE_RANGE)
    rules = politeness.rules_of(dials.attributes)
    if not language(lang).address_forms or not politeness.has_annotator(lang, rules):
        return values
    dial = next((x for x in dials.attributes if x.name == "politeness" and not x.is_own), None)
    for row, contrast in zip(values, found, strict=True):
        own, free = politeness.label(
            lang, [contrast.target, contrast.free], [contrast.source] * 2, rules=rules
        )
        if own == "unknown":
            continue
        if dial and (register or own != free or rng.random() < SHOWN_REGISTER_RATE):
            row[dials.names.index("politeness")] = dial.levels[own]
        elif own != free:
            row[:] = np.nan
    return values
