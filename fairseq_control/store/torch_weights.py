"""Writing a torch model to a model folder, and reading its weights back."""

import shutil
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from data_prep.common.manifest import TABLE_FILE
from data_prep.common.subwords import Vocabulary
from fairseq_control.store.model_folder import WEIGHTS_FILE, ModelConfig, StoredModel


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    """The parameters that are not frozen, a tied one under its first name.

    Buffers are left out: fairseq's hold no information, and differ between its builds.
    """
    return {name: weight.detach() for name, weight in model.named_parameters() if weight.requires_grad}


def write_model_folder(
    folder: Path, config: ModelConfig, model: nn.Module, vocabulary: Vocabulary, alignment_table: Path | None
) -> None:
    """Write all files of a model into `folder`, which the caller gets from `new_folder`."""
    config.save(folder)
    (folder / WEIGHTS_FILE).write_bytes(save({name: x.cpu() for name, x in trained_weights(model).items()}))
    vocabulary.save(folder)
    if alignment_table:
        shutil.copyfile(alignment_table, folder / TABLE_FILE)


def read_weights(model: nn.Module, stored: StoredModel) -> None:
    """Load the weights that are not frozen, and leave the model ready to translate."""
    arrays, own = stored.weights(), trained_weights(model)
    if {name: x.shape for name, x in arrays.items()} != {name: x.shape for name, x in own.items()}:
        raise stored.misfit()
    for name, weight in own.items():
        weight.copy_(torch.from_numpy(arrays[name]))
    model.eval().requires_grad_(False)
