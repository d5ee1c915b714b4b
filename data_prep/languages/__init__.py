"""What is known about each language. `language(code)` finds its record among the files in known/."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from data_prep.languages import known
from data_prep.languages.record import Language, SubtitleLimits

__all__ = ["Language", "SubtitleLimits", "known_languages", "language"]


@lru_cache(256)
def language(code: str) -> Language:
    """The record for a code such as de, DE, de_DE, de-AT, deu or deu_Latn.

    A language without a file gets a record that holds only its code, in lower case and without subtags.
    """
    primary, *subtags = re.split(r"[-_]", code.strip().lower())
    record = _find(primary)
    for subtag in subtags:
        if subtag in record.nllb_variants:
            return replace(record, nllb_code=record.nllb_variants[subtag])
    return record


def known_languages() -> list[Language]:
    """Every language that has a file, in the order of their codes."""
    return [_load(code) for code in _codes()]


def _find(code: str) -> Language:
    if code in _codes():
        return _load(code)
    others = known_languages() if len(code) == 3 else []
    return next((record for record in others if code in record.three_letter_codes), Language(code=code))


@cache
def _codes() -> list[str]:
    files = (file for folder in known.__path__ for file in Path(folder).iterdir())
    return sorted(file.stem for file in files if file.suffix == ".py" and file.stem.isalpha())


def _load(code: str) -> Language:
    return import_module(f"{known.__name__}.{code}").LANGUAGE
