"""A dictionary that turns indices into text faster than fairseq's."""

from typing import Any

import torch
from fairseq.data import Dictionary


class FastDictionary(Dictionary):
    def string(self, tensor: Any, *args: Any, **kwargs: Any) -> str:
        """Gives fairseq's loop a list. On a tensor it would make several more tensors for each token."""
        is_sentence = torch.is_tensor(tensor) and tensor.dim() == 1
        return super().string(tensor.tolist() if is_sentence else tensor, *args, **kwargs)
