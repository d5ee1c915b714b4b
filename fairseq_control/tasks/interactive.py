"""Raw text and line numbers for `fairseq-interactive`."""

from dataclasses import dataclass
from typing import Any

import torch
from fairseq.data import BaseWrapperDataset, FairseqDataset

from data_prep.common.subwords import WORD_START, Vocabulary
from data_prep.common.subwords.bpe import join_words


@dataclass(frozen=True)
class SubwordCodec:
    """Stands in for `--bpe`, so that the data's own subwords apply without being named."""

    vocabulary: Vocabulary
    has_tokenizer: bool  # whether `--tokenizer` runs before `encode` and after `decode`
    # `fairseq-generate` leaves tokens and BPE as they are, so that its BLEU compares with stock fairseq's.
    keeps_tokens: bool

    def encode(self, text: str) -> str:
        subwords = self.vocabulary.source
        if subwords.is_split([text]) if subwords.tokens else text.startswith(WORD_START):
            return text
        if subwords.tokens and self.has_tokenizer:
            return " ".join(subwords.tokens.segment(text.split()))
        return " ".join(map(subwords.symbol, subwords.encode([text])[0]))

    def decode(self, text: str) -> str:
        subwords, symbols = self.vocabulary.target, text.split(" ")
        if not subwords.tokens:
            return subwords.join(symbols) if WORD_START in text else text  # --post-process may have joined it
        if self.keeps_tokens:
            return text
        return " ".join(join_words(symbols)) if self.has_tokenizer else subwords.join(symbols)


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
