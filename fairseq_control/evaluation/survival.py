"""Whether numbers, names and negation reach the output. Only what source and reference share is asked for."""

import re
from collections.abc import Sequence

import numpy as np

from fairseq_control.translate.facts import facts_of, words_of

KINDS = ("numbers", "names", "negation")

KATAKANA = re.compile(r"[ァ-ヺー]+")


class Survival:
    def __init__(
        self, source_lang: str, target_lang: str, sources: Sequence[str], references: Sequence[str]
    ) -> None:
        self.lang = target_lang
        # A word that is also written in lower case somewhere owes its capital to its position.
        common = {word for line in [*sources, *references] for word in words_of(line) if word.islower()}
        self.wanted: dict[str, list[set[str]]] = {kind: [] for kind in KINDS}
        for source, reference in zip(sources, references, strict=True):
            given, kept = facts_of(source_lang, source), facts_of(target_lang, reference)
            names = {w for w in words_of(source) if w[0].isupper() and w[1:] and w.lower() not in common}
            # Japanese spells foreign names in katakana.
            given["names"] = names | set(filter(KATAKANA.fullmatch, kept["names"])) if names else names
            for kind in KINDS:
                self.wanted[kind].append(given[kind] & kept[kind])

    def total(self, kind: str) -> int:
        return sum(map(len, self.wanted[kind]))

    def counts(self, outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """For each kind and sentence: the items that survive, and the items asked for."""
        found = [facts_of(self.lang, output) for output in outputs]
        return {
            kind: np.array([(len(x & items[kind]), len(x)) for x, items in zip(wanted, found, strict=True)])
            for kind, wanted in self.wanted.items()
        }
