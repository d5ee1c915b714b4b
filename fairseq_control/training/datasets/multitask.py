"""Translation pairs and monolingual rewrites as one dataset, mixed afresh each epoch."""

import numpy as np
from fairseq.data import ConcatDataset, LanguagePairDataset


class MultiTaskPairs(LanguagePairDataset):
    """The translations, then the rewrites, and with `copies` each rewrite's target paired with itself.

    If every pair changes the style, the model can tell the target's style from the source and ignore the
    request. With copies, it has to read the request.
    """

    def __init__(
        self, translations: LanguagePairDataset, rewrites: LanguagePairDataset, share: float, copies: bool
    ) -> None:
        source = ConcatDataset([translations.src, rewrites.src, *[rewrites.tgt] * copies])
        target = ConcatDataset([translations.tgt, rewrites.tgt, *[rewrites.tgt] * copies])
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
