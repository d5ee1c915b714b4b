"""Matched accuracy, from the IWSLT 2022 task on formality."""

import re
from collections import Counter
from collections.abc import Sequence

from data_prep.common.errors import InputError
from fairseq_control.evaluation.bootstrap import Json, number, percent

PHRASE = re.compile(r"\[F\](.+?)\[/F\]")


def matched_accuracy(
    outputs: Sequence[str], formal: Sequence[str], informal: Sequence[str], lang: str
) -> Json:
    """An output counts if it holds a marked phrase of one reference, and none of the other."""
    for name, references in [("formal", formal), ("informal", informal)]:
        if not any(map(PHRASE.search, references)):
            raise InputError(f"the {name} references mark no phrase as [F]…[/F]; give the annotated file")
    found = Counter(
        (_holds(output, one, lang), _holds(output, other, lang))
        for output, one, other in zip(outputs, formal, informal, strict=True)
    )
    matched = found[True, False] + found[False, True]
    return {
        "formal": number(percent([found[True, False], matched])),
        "informal": number(percent([found[False, True], matched])),
        "coverage": number(percent([matched, len(outputs)])),
    }


def _holds(output: str, reference: str, lang: str) -> bool:
    phrases = PHRASE.findall(reference)
    if lang == "ja":
        return any(phrase in output for phrase in phrases)
    return any(set(phrase.split(" ")) <= set(output.split(" ")) for phrase in phrases)
