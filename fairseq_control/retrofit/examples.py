"""Sampling the training pairs of a retrofit, which has time for only a small part of a large corpus."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from data_prep.common.binarised import TokenReader
from data_prep.common.manifest import Manifest, open_annotations
from data_prep.common.subwords import UNK, UNKNOWN_SIGN, Subwords, Vocabulary
from data_prep.languages.letters import spelling_of
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.values import controls_from_values
from fairseq_control.store.hub.subwords import HubSubwords

# A corpus's share of the tokens grows with its size to this power. So does a level's share of a corpus.
CORPUS_POWER, LEVEL_POWER = 0.25, 0.3
STRAY_SHARE = 0.01  # a level that is rarer in its corpus may be mislabelled, and is boosted no further
MASK_RATE = 0.5
UNADDRESSED_WEIGHT = 0.15  # of a pair that addresses nobody, if all that it can teach is a narrow register


class Batch(NamedTuple):
    sources: list[list[int]]
    targets: list[list[int]]
    controls: np.ndarray


class Examples:
    """The pairs of a split. The usable ones are annotated, and the model can read and write them."""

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
        self.unwritable = self._unwritable(data, manifest.target_lang)
        self.is_usable[self.unwritable] = False
        if dials.relative_length:  # it is learned from contrasts alone
            self.values[:, dials.names.index("length")] = np.nan
        self.has_value = self.is_usable & ~np.isnan(self.values).all(1)

    def _unwritable(self, data: Path, lang: str) -> list[int]:
        """The targets with a character that the model lacks, and that translating could not restore."""
        subwords = HubSubwords.load(Vocabulary.files(data)[-1])
        rows = np.unique(self.targets.rows_with(UNK)).tolist()
        return [row for row in rows if not is_writable(self.targets[row], subwords, lang)]

    def sample(self, tokens: int, rng: np.random.Generator) -> np.ndarray:
        """Rows with about this many target tokens. Small corpora and rare levels get a larger share."""
        chances = self.has_value.astype(np.float64)
        for rows in np.split(np.arange(len(chances)), np.cumsum(self.corpora)[:-1]):
            if not len(rows := rows[self.has_value[rows]]):
                continue
            for column, attribute in enumerate(self.dials.attributes):
                if attribute.levels:
                    _, level, counts = np.unique(
                        self.values[rows, column], return_inverse=True, return_counts=True
                    )
                    chances[rows] *= np.maximum(counts, STRAY_SHARE * len(rows))[level] ** (LEVEL_POWER - 1)
                if attribute.name == "politeness" and self.dials.narrow_politeness:
                    is_only_value = (~np.isnan(self.values[rows])).sum(1) == 1
                    is_unaddressed = self.values[rows, column] == attribute.levels["unknown"]
                    chances[rows[is_unaddressed & is_only_value]] *= UNADDRESSED_WEIGHT
            sizes = self.targets.sizes[rows]
            chances[rows] *= sizes.sum() ** CORPUS_POWER / (chances[rows] @ sizes)
        # Systematic sampling: no pair is drawn twice before every pair as likely has been drawn once.
        order = rng.permutation(len(chances))
        ends = np.cumsum(chances[order] * tokens / (chances @ self.targets.sizes))
        return order[np.searchsorted(ends, np.arange(min(0.5, ends[-1] / 2), ends[-1]))]

    def masked(self, rows: np.ndarray, rng: np.random.Generator, has_neutral: bool) -> np.ndarray:
        """The rows' values, with some masked so that each dial works alone.

        One value of each row is always kept, unless `has_neutral` says that neutral output is trained too.
        """
        values = self.values[rows].astype(np.float64)
        for column, attribute in zip(values.T, self.dials.attributes, strict=True):
            if attribute.name == "politeness" and not attribute.is_own:
                # A sentence that addresses nobody is right in any register. Training it under each
                # keeps a request from adding pronouns.
                is_free = column == attribute.levels["unknown"]
                column[is_free] = rng.choice(list(attribute.levels.values()), is_free.sum())
        draws = np.where(np.isnan(values), -1, rng.random(values.shape))
        is_shown = (draws > MASK_RATE) | (not has_neutral) & (draws == draws.max(1, keepdims=True))
        for column, attribute in enumerate(self.dials.attributes):
            if attribute.name in self.dials.defaults:
                is_shown[:, column] = True
            elif self.dials.defaults and attribute.name == "politeness" and not attribute.is_own:
                # Neutral output learns from no informal target, so that a text keeps to one register.
                is_shown[:, column] |= self.values[rows, column] == attribute.levels["informal"]
        return np.where(is_shown, values, np.nan)

    def batches(self, rows: np.ndarray, values: np.ndarray, tokens: int) -> Iterator[Batch]:
        sources, targets = ([side[row] for row in rows] for side in (self.sources, self.targets))
        return batched(sources, targets, values, tokens)


def is_writable(target: Sequence[int], subwords: Subwords, lang: str) -> bool:
    """Whether the language's spelling tells which character each unknown symbol of the target stands for."""
    return UNKNOWN_SIGN not in spelling_of(lang).restore_unknown(subwords.decode(target), subwords.characters)


def batched(
    sources: Sequence[list[int]], targets: Sequence[list[int]], values: np.ndarray, tokens: int
) -> Iterator[Batch]:
    """Batches of about `tokens` target tokens, each with pairs of similar length."""
    source_sizes, sizes = (np.array([len(x) + 1 for x in side], int) for side in (sources, targets))
    order = np.argsort(2 * sizes + source_sizes, kind="stable")
    for rows in filter(len, np.split(order, np.flatnonzero(np.diff(np.cumsum(sizes[order]) // tokens)) + 1)):
        yield Batch(
            [sources[x] for x in rows], [targets[x] for x in rows], controls_from_values(values[rows])
        )
