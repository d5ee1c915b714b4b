"""Finding the contrastive pairs whose two targets are equal, and so show neither of their labels."""

from collections.abc import Sequence

import numpy as np

from data_prep.common.subwords import normalise
from data_prep.prepare.parallel import Part, SplitPart


def equal_sides(parts: Sequence[Part | SplitPart], labels: Sequence[float]) -> tuple[list[np.ndarray], int]:
    """For each part, the lines whose source and target occur under another label too. Also their count.

    `labels` has each part's label. A source and target that are repeated count once.
    """
    hashes = [np.fromiter((hash(tuple(map(normalise, pair))) for pair in x.pairs()), np.int64) for x in parts]
    by_label = [
        np.unique(np.concatenate([x for x, own in zip(hashes, labels, strict=True) if own == label]))
        for label in set(labels)
    ]
    distinct, counts = np.unique(np.concatenate(by_label), return_counts=True)
    shared = distinct[counts > 1]
    return [np.isin(x, shared) for x in hashes], len(shared)
