"""Training batches without padding.

All sentences of a batch lie end to end, and only attention needs them in rows. As padding costs nothing,
a batch is a random sample. fairseq's own batches hold sentences of one length ratio, which is the worst
way to learn a length dial.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from fairseq_control.controls.encoding import Slots
from fairseq_control.training.datasets.controlled import ControlledDataset

MIN_ROW_WIDTH = 24
# oneDNN compiles a kernel for each new shape, so token counts are rounded up to a multiple of this.
TOKEN_MULTIPLE = 64


class PackedDataset(ControlledDataset):
    def __init__(self, *args: Any, slots: Slots, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.slots = slots

    def ordered_indices(self) -> np.ndarray:
        return np.random.default_rng([self.seed, self.epoch, 1]).permutation(self.epoch_ids())

    def batch_by_size(
        self, indices: np.ndarray, max_tokens: int | None = None, max_sentences: int | None = None, **_: Any
    ) -> list[np.ndarray]:
        """`--max-tokens` bounds the real tokens of either side."""
        pairs = self.dataset
        totals = [
            np.cumulative_sum(sizes[indices], include_initial=True)
            for sizes in (pairs.src_sizes, pairs.tgt_sizes)
        ]
        batches, start = [], 0
        while start < len(indices):
            end = start + (max_sentences or len(indices))
            if max_tokens:
                end = min(end, *(np.searchsorted(t, t[start] + max_tokens, "right") - 1 for t in totals))
            end = max(end, start + 1)
            batches.append(indices[start:end])
            start = end
        return batches

    def collater(self, samples: list[Any]) -> dict[str, Any]:
        if not samples:
            return {}
        ids = np.array([sample["id"] for sample in samples])
        batch = packed_batch([x["source"] for x in samples], [x["target"] for x in samples], self.slots)
        batch["net_input"]["controls"] = self.masked_controls(ids)
        return batch | {"id": torch.from_numpy(ids)}


def packed_batch(sources: Sequence[Tensor], targets: Sequence[Tensor], slots: Slots) -> dict[str, Any]:
    source, target = torch.cat(list(sources)), torch.cat(list(targets))
    lengths = np.array([(len(x), len(y)) for x, y in zip(sources, targets, strict=True)])
    starts, shape = pack_rows(lengths + np.array([slots.source + slots.memory, slots.target]))
    sides = {
        "source": _side(source, lengths[:, 0], slots.source, starts[:, 0], shape),
        # Each sentence ends in EOS, so this gives the next one its start symbol.
        "target": _side(target.roll(1), lengths[:, 1], slots.target, starts[:, 1], shape, before_slots=1),
    }
    sides["memory"] = (
        _side(source, lengths[:, 0], slots.memory, starts[:, 0], shape) if slots.memory else sides["source"]
    )
    return {
        "nsentences": len(lengths),
        "ntokens": len(target),
        "net_input": {"packed": sides},
        "target": target,
    }


def pack_rows(lengths: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Place pairs in rows: the longest that are left, then the shortest to fill up.

    Returns where each side of each pair starts, counted over all rows, and the rows' shape.
    """
    width = max(MIN_ROW_WIDTH, int(lengths.max()))
    sizes = lengths.tolist()
    waiting = np.argsort(lengths.max(1), kind="stable").tolist()
    starts = np.empty_like(lengths)
    shortest = rows = 0
    while shortest < len(waiting):
        source = target = rows * width
        rows += 1
        for longest_first in (True, False):
            while shortest < len(waiting):
                pair = waiting[-1 if longest_first else shortest]
                if max(source + sizes[pair][0], target + sizes[pair][1]) > rows * width:
                    break
                starts[pair] = source, target
                source, target = source + sizes[pair][0], target + sizes[pair][1]
                if longest_first:
                    waiting.pop()
                else:
                    shortest += 1
    return starts, (rows, width)


def _side(
    words: Tensor,
    lengths: np.ndarray,
    slots: int,
    starts: np.ndarray,
    shape: tuple[int, int],
    before_slots: int = 0,
) -> dict[str, Tensor]:
    """The tokens and indices of one side of a batch. Filler tokens and empty places have the index -1."""
    lengths = lengths + slots
    count = lengths.sum()
    sentences = np.repeat(np.arange(len(lengths)), lengths)
    positions = np.arange(count) - (np.cumsum(lengths) - lengths)[sentences]
    places = starts[sentences] + positions
    is_slot = (before_slots <= positions) & (positions < before_slots + slots)
    tokens = np.zeros(count, np.int64)
    tokens[~is_slot] = words.numpy()
    owners = np.full(shape, -1)
    owners.flat[places] = np.arange(count)
    filler = (0, -count % TOKEN_MULTIPLE)
    side = {
        "tokens": np.pad(tokens, filler),
        "positions": np.pad(positions, filler),
        "sentences": np.pad(sentences, filler),
        "slots": np.flatnonzero(is_slot),
        "words": np.flatnonzero(positions >= slots),  # the outputs that stand for a word, or predict one
        "place_of_token": np.pad(places, filler, constant_values=-1),
        "token_of_place": owners,
    }
    return {name: torch.from_numpy(array) for name, array in side.items()}
