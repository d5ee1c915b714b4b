"""What a retrofit learns from. It has time for a small part of a large corpus, so the choice matters."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from data_prep.common.binarised import TokenReader
from data_prep.common.errors import InputError
from data_prep.common.manifest import Manifest, open_annotations
from data_prep.common.subwords import UNK
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.values import controls_from_values

# A corpus's share of the tokens goes by its size to this power, and a level's share of a corpus likewise.
CORPUS_POWER, LEVEL_POWER = 0.25, 0.3
STRAY_SHARE = 0.01  # a level that is rarer in a corpus gets no more for each pair than one of this share
MASK_RATE = 0.5


class Batch(NamedTuple):
    sources: list[list[int]]
    targets: list[list[int]]
    controls: np.ndarray


class Examples:
    """The pairs of a split that have a value, and that the model can take and write."""

    def __init__(
        self, data: Path, manifest: Manifest, split: str, dials: Dials, limits: tuple[int, int]
    ) -> None:
        manifest.verify(data, split)
        langs = manifest.source_lang, manifest.target_lang
        self.sources, self.targets = (TokenReader(data / f"{split}.{'-'.join(langs)}.{x}") for x in langs)
        names = [attribute.name for attribute in manifest.attributes]
        self.dials, self.values = dials, open_annotations(data, split)[:, list(map(names.index, dials.names))]
        self.corpora = manifest.splits[split].corpora
        self.is_usable = ~np.isnan(self.values).all(1)
        for side, limit in zip((self.sources, self.targets), limits, strict=True):
            self.is_usable &= (side.sizes > 1) & (side.sizes <= limit + 1)
        self.unwritable = np.unique(self.targets.rows_with(UNK))
        self.is_usable[self.unwritable] = False

    def sample(self, tokens: int, rng: np.random.Generator) -> np.ndarray:
        """Rows with about this many target tokens. Small corpora and rare levels get a larger share."""
        if not self.is_usable.any():
            raise InputError("the model cannot write any training target; are they in its language?")
        chances = self.is_usable.astype(np.float64)
        for rows in np.split(np.arange(len(chances)), np.cumsum(self.corpora)[:-1]):
            if not len(rows := rows[self.is_usable[rows]]):
                continue
            for column, attribute in enumerate(self.dials.attributes):
                if attribute.levels:
                    _, level, counts = np.unique(
                        self.values[rows, column], return_inverse=True, return_counts=True
                    )
                    chances[rows] *= np.maximum(counts, STRAY_SHARE * len(rows))[level] ** (LEVEL_POWER - 1)
            sizes = self.targets.sizes[rows]
            chances[rows] *= sizes.sum() ** CORPUS_POWER / (chances[rows] @ sizes)
        # At even steps, so that no pair comes twice while its like has not come once.
        order = rng.permutation(len(chances))
        ends = np.cumsum(chances[order] * tokens / (chances @ self.targets.sizes))
        return order[np.searchsorted(ends, np.arange(min(0.5, ends[-1] / 2), ends[-1]))]

    def masked(self, rows: np.ndarray, rng: np.random.Generator, has_neutral: bool) -> np.ndarray:
        """Their values, some hidden so that each dial works alone. All only if neutral is trained too."""
        values = self.values[rows].astype(np.float64)
        for column, attribute in zip(values.T, self.dials.attributes, strict=True):
            if attribute.name == "politeness" and not attribute.is_own:
                # What addresses nobody is right in any register. Else a request would add pronouns.
                is_free = column == attribute.levels["unknown"]
                column[is_free] = rng.choice(list(attribute.levels.values()), is_free.sum())
        lots = np.where(np.isnan(values), -1, rng.random(values.shape))
        is_shown = (lots > MASK_RATE) | (not has_neutral) & (lots == lots.max(1, keepdims=True))
        return np.where(is_shown, values, np.nan)

    def batches(self, rows: np.ndarray, values: np.ndarray, tokens: int) -> Iterator[Batch]:
        """Of pairs that are alike in length."""
        sizes = self.targets.sizes[rows]
        order = np.argsort(2 * sizes + self.sources.sizes[rows], kind="stable")
        for places in np.split(order, np.flatnonzero(np.diff(np.cumsum(sizes[order]) // tokens)) + 1):
            sources, targets = ([side[row] for row in rows[places]] for side in (self.sources, self.targets))
            yield Batch(sources, targets, controls_from_values(values[places]))
