"""Writing a torch model to a model folder or a checkpoint, and reading its weights back."""

import io
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn

from data_prep.common.manifest import MODEL_FILE, TABLE_FILE
from data_prep.common.subwords import Vocabulary
from data_prep.common.text import writing
from fairseq_control.store.integrity import CHECKSUMS_FILE, WEIGHTS_FILE, check_values, write_checksums
from fairseq_control.store.model_folder import ModelConfig, StoredModel


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    """The parameters that are not frozen, a tied one under its first name.

    Buffers are left out: fairseq's hold no information, and differ between its builds.
    """
    return {name: weight.detach() for name, weight in model.named_parameters() if weight.requires_grad}


def write_model_folder(
    folder: Path, config: ModelConfig, model: nn.Module, vocabulary: Vocabulary, alignment_table: Path | None
) -> None:
    """Write all files of a model into `folder`, which the caller gets from `new_folder`."""
    weights = {name: x.cpu() for name, x in trained_weights(model).items()}
    for name, weight in weights.items():
        check_values(name, weight.float().numpy(), "the model")
    with _writing(path := folder / WEIGHTS_FILE):
        path.write_bytes(save(weights))
    with _writing(folder / " or ".join(vocabulary.file_names)):
        vocabulary.save(folder)
    with _writing(folder / MODEL_FILE):
        config.save(folder)
    if alignment_table:
        content = alignment_table.read_bytes()
        with _writing(path := folder / TABLE_FILE):
            path.write_bytes(content)
    with _writing(folder / CHECKSUMS_FILE):
        write_checksums(folder)


def write_checkpoint(state: dict[str, Any], path: Path) -> None:
    """Write a fairseq checkpoint, which appears only when it is complete."""
    torch.save(state, buffer := io.BytesIO())  # torch would hide why a write to a file failed
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{path.name}.partial-", dir=path.parent) as scratch:
            (partial := Path(scratch, path.name)).write_bytes(buffer.getbuffer())
            partial.rename(path)


def _writing(path: Path) -> AbstractContextManager[None]:
    """Names the file if it cannot be written, without the scratch folder that it lies in."""
    return writing(Path(path.parent.name, path.name))


def read_weights(model: nn.Module, stored: StoredModel) -> None:
    """Load the weights that are not frozen, and leave the model ready to translate."""
    arrays, own = stored.weights(), trained_weights(model)
    if {name: x.shape for name, x in arrays.items()} != {name: x.shape for name, x in own.items()}:
        raise stored.misfit()
    for name, weight in own.items():
        weight.copy_(torch.from_numpy(arrays[name]))
    model.eval().requires_grad_(False)
