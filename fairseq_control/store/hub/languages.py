"""The languages of a Hugging Face model: those that its files declare, and the tags that select them."""

import re
from collections.abc import Iterable
from typing import Any

from data_prep.common.errors import InputError
from data_prep.languages import language

# Marian's >>por<<, M2M-100's __es__, NLLB's spa_Latn and mBART's es_XX
TAG = re.compile(r">>.+<<|__[a-z]{2,3}__|[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}")
OPUS_CODES = {"pob": "pt_BR"}  # codes of OPUS-MT's own, in their usual form
T5_TASK = re.compile(r"translation_(\w+)_to_(\w+)")


def tag_for(code: str, tags: Iterable[str]) -> str | None:
    """The tag that is named by `code`, or else the one for its language and script."""
    named = {tag_code(tag).lower(): tag for tag in tags}
    record = language(code := tag_code(code))
    own = [name for name in named if language(name).code == record.code]
    script = (record.nllb_code or "").lower().partition("_")[2]
    choices = [
        code.lower().replace("-", "_"),
        (record.nllb_code or "").lower(),
        *(name for name in own if name.endswith(f"_{script}")),
        *(name for name in own if "_" not in name or len(own) == 1),
    ]
    return next((named[name] for name in choices if name in named), None)


def tag_code(tag: str) -> str:
    """The language code in a tag."""
    return OPUS_CODES.get(code := tag.strip("<>_"), code)


def declared_languages(value: object) -> list[str]:
    """The codes in a field such as "en" or "de+nl". Empty if it may name a group, as "gmw" does."""
    records = [language(part) for part in value.split("+")] if isinstance(value, str) else []
    is_certain = all(record.name or len(record.code) == 2 for record in records)
    return [record.code for record in records] if is_certain else []


def t5_prefixes(config: dict[str, Any]) -> dict[tuple[str, str], str]:
    """The task prefix for each pair of languages that the configuration lists."""
    return {
        (language(match[1]).code, language(match[2]).code): task["prefix"].strip()
        for name, task in (config.get("task_specific_params") or {}).items()
        if (match := T5_TASK.fullmatch(name)) and "prefix" in task
    }


def is_among(code: str, choices: Iterable[str]) -> bool:
    return language(code).code in {language(choice).code for choice in choices}


def wrong_direction(name: object, known: str, source_lang: str, target_lang: str) -> InputError:
    return InputError(f"{name} translates {known}, not {source_lang} to {target_lang}")
