"""Checking the settings of `prepare` before any long work begins."""

import re
from collections.abc import Iterable

from data_prep import politeness
from data_prep.alignment import choose_aligner
from data_prep.common.attribute import BUILT_IN
from data_prep.common.errors import InputError
from data_prep.languages import language
from data_prep.languages.words import require_splitter
from data_prep.prepare import ds_tag
from data_prep.prepare.own_attributes import OwnValues
from data_prep.prepare.settings import PrepareSettings

LEARNING_OPTIONS = ("vocab_size", "subword_type", "character_coverage")


def refuse_options(settings: PrepareSettings, names: Iterable[str], reason: str) -> None:
    for name in names:
        if getattr(settings, name) != getattr(PrepareSettings, name):
            raise InputError(f"--{name.replace('_', '-')} would do nothing: {reason}")


def check_settings(settings: PrepareSettings, is_pretrained: bool) -> None:
    if is_pretrained or settings.binarised:
        reason = f"--{'pretrained' if is_pretrained else 'binarised'} brings its subwords"
        refuse_options(settings, (*LEARNING_OPTIONS, "separate_vocabularies"), reason)
    if settings.binarised:
        refuse_options(settings, ("max_length", "max_ratio"), "--binarised keeps every pair")
    for lang in (settings.source_lang, settings.target_lang):
        if not re.fullmatch(r"\w[\w-]*", lang):
            raise InputError(
                f"fairseq's file names need a language code of letters, digits, _ and -, not {lang!r}"
            )
    if settings.source_lang.lower() == settings.target_lang.lower():
        raise InputError("the source and target languages must differ")
    if not settings.max_ratio >= 1:
        raise InputError("--max-ratio must be at least 1")
    if not 0.98 <= settings.character_coverage <= 1:
        raise InputError("--character-coverage must be from 0.98 to 1")
    if len(settings.subword_model) > 2 or (
        settings.separate_vocabularies and len(settings.subword_model) == 1
    ):
        raise InputError("--subword-model takes one joint model, or a source and a target model")


def built_in_attributes(settings: PrepareSettings, own: OwnValues) -> list[str]:
    """The built-in attributes to annotate. Raises InputError if one is unknown or lacks a package."""
    names = settings.attributes
    if names is None:
        has_politeness = bool(language(settings.target_lang).politeness_annotator)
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
        require_splitter(settings.source_lang)
        require_splitter(settings.target_lang)
        choose_aligner(settings.aligner, settings.fast_align)
    if settings.ds_tag and settings.style_train:  # without rewrites, the option itself is refused
        ds_tag.check_installed()
    return [name for name in BUILT_IN if name in names]
