"""A torch model's weights in a model folder."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from fairseq_control.store.model_folder import WEIGHTS_FILE, StoredModel


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    """Parameters alone, and a tied one once. fairseq's buffers differ between its builds and hold nothing."""
    return {name: weight.detach() for name, weight in model.named_parameters() if weight.requires_grad}


def write_weights(weights: Mapping[str, Tensor], folder: Path) -> None:
    (folder / WEIGHTS_FILE).write_bytes(save({name: x.cpu() for name, x in weights.items()}))


def read_weights(model: nn.Module, stored: StoredModel) -> None:
    """Fills the weights that are not frozen, and leaves the model ready to translate."""
    arrays, own = stored.weights(), trained_weights(model)
    if {name: x.shape for name, x in arrays.items()} != {name: x.shape for name, x in own.items()}:
        raise stored.misfit()
    for name, weight in own.items():
        weight.copy_(torch.from_numpy(arrays[name]))
    model.eval().requires_grad_(False)
