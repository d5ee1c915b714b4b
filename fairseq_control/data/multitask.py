"""Translation pairs and monolingual rewrites as one dataset, mixed afresh each epoch."""

import numpy as np
from fairseq.data import ConcatDataset, LanguagePairDataset


class MultiTaskPairs(LanguagePairDataset):
    """The rewrites come after the translations."""

    def __init__(
        self, translations: LanguagePairDataset, rewrites: LanguagePairDataset, share: float
    ) -> None:
        source = ConcatDataset([translations.src, rewrites.src])
        target = ConcatDataset([translations.tgt, rewrites.tgt])
        super().__init__(
            *(source, source.sizes, translations.src_dict),
            *(target, target.sizes, translations.tgt_dict),
            left_pad_source=translations.left_pad_source,
            left_pad_target=translations.left_pad_target,
        )
        self.translations = len(translations)
        self.draws = max(1, round(len(translations) * share / (1 - share)))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """One epoch: each translation once, and rewrites to make up their share, as evenly as can be."""
        rewrites = rng.permutation(np.arange(self.translations, len(self)))
        return np.concatenate([np.arange(self.translations), np.resize(rewrites, self.draws)])
