"""Building a batch from token sequences: packed if the model supports that, or else padded."""

from collections.abc import Sequence
from typing import Any

from fairseq.data.data_utils import collate_tokens
from fairseq.utils import apply_to_sample
from torch import Tensor

from data_prep.common.subwords import EOS, PAD
from fairseq_control.models.controlled import ControlledModel
from fairseq_control.training.datasets.packed import packed_batch


def batch_for(model: ControlledModel, sources: Sequence[Tensor], targets: Sequence[Tensor]) -> dict[str, Any]:
    """A batch on the model's device, with the sentences in their order. The caller adds the controls."""
    if model.takes_layouts:
        batch = packed_batch(sources, targets, model.slots)
    else:
        tokens = collate_tokens(sources, PAD)
        batch = {
            "nsentences": len(sources),
            "ntokens": sum(map(len, targets)),
            "net_input": {
                "src_tokens": tokens,
                "src_lengths": tokens.ne(PAD).sum(1),
                "prev_output_tokens": collate_tokens(targets, PAD, EOS, move_eos_to_beginning=True),
            },
            "target": collate_tokens(targets, PAD),
        }
    device = next(model.parameters()).device
    return apply_to_sample(lambda tensor: tensor.to(device), batch)
