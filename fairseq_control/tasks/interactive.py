"""Raw text and line numbers for `fairseq-interactive`."""

from typing import Any

import torch
from fairseq.data import BaseWrapperDataset, FairseqDataset

from data_prep.common.subwords import WORD_START, Vocabulary


class SubwordCodec:
    """Stands in for `--bpe`, so that the data's own subwords apply without being named."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def encode(self, text: str) -> str:
        if text.startswith(WORD_START):  # split by the user already
            return text
        subwords = self.vocabulary.source
        return " ".join(subwords.symbols[index] for index in subwords.encode([text])[0])

    def decode(self, text: str) -> str:
        # --post-process may have joined the pieces already.
        return self.vocabulary.target.join(text.split(" ")) if WORD_START in text else text


class NumberedDataset(BaseWrapperDataset):
    """Adds line numbers as a second column of the lengths: `fairseq-interactive` drops any other field."""

    def __init__(self, dataset: FairseqDataset, first_line: int) -> None:
        super().__init__(dataset)
        self.first_line = first_line

    def collater(self, samples: list[Any]) -> dict[str, Any]:
        batch = self.dataset.collater(samples)
        lengths = batch["net_input"]["src_lengths"]
        batch["net_input"]["src_lengths"] = torch.stack([lengths, batch["id"] + self.first_line], dim=1)
        return batch


def unpack_line_numbers(sample: dict[str, Any]) -> dict[str, Any]:
    """Move the line numbers of a `NumberedDataset` to the batch's `id`, if it has lost its own."""
    lengths = sample["net_input"]["src_lengths"]
    if lengths.dim() == 1:
        return sample
    return {"id": lengths[:, 1], **sample, "net_input": {**sample["net_input"], "src_lengths": lengths[:, 0]}}
