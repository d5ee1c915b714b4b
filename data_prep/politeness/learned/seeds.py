"""Seeds: words and endings that are known to show a register, or to show none."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines
from data_prep.politeness.learned.annotator import LearnedAnnotator
from data_prep.politeness.learned.features import LONGEST_ENDING, words_of

Seeds = Mapping[str, Sequence[str]]  # by level


def read_seeds(path: Path) -> Seeds:
    """Read `[LEVEL]` lines, each followed by words and by endings such as `*aste`. `#` starts a comment."""
    seeds: dict[str, list[str]] = {}
    level = None
    for number, line in enumerate(read_lines(path), start=1):
        for entry in re.findall(r"[^\s,;]+", line.partition("#")[0].lower()):
            star, words = "*" * entry.startswith("*"), words_of(entry)
            if entry.startswith("[") and entry.strip("[]") in LearnedAnnotator.LEVELS:
                level = entry.strip("[]")
            elif not level or entry.startswith("["):
                choices = ", ".join(f"[{x}]" for x in LearnedAnnotator.LEVELS)
                raise InputError(f"{path}, line {number}: expected one of {choices}; found {entry!r}")
            elif len(words) != 1 or "*" in entry[1:] or (star and len(words[0].text) > LONGEST_ENDING):
                raise InputError(
                    f"{path}, line {number}: {entry!r} is neither one word, "
                    f"nor a star and an ending of up to {LONGEST_ENDING} letters"
                )
            else:
                seeds.setdefault(level, []).append(star + words[0].text)
    if not seeds:
        raise InputError(f"{path} holds no seeds")
    return seeds
