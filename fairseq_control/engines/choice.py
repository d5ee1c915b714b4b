"""Choosing what computes a stored model."""

import os
import re
from pathlib import Path

import numpy as np

from data_prep.common.errors import InputError
from data_prep.common.hardware import cores
from fairseq_control.controls.encoding import is_built_in
from fairseq_control.engines.cpu.backend import OnnxBackend
from fairseq_control.engines.cpu.weights import Weights, is_supported
from fairseq_control.search.beam import Backend
from fairseq_control.store.model_folder import HUGGING_FACE, StoredModel

GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL


def load_backend(stored: StoredModel, device: str | None, exact: bool, threads: int | None) -> Backend:
    device, threads = checked_device(device), threads or cores()
    if stored.config.kind == HUGGING_FACE:
        from fairseq_control.engines.transformers_layers.backend import HfBackend

        return HfBackend.load(stored, device, exact, threads)
    architecture = stored.config.architecture
    if (
        device == "cpu"
        and is_built_in(stored.dials)
        and is_supported(architecture, arrays := _all_weights(stored))
    ):
        try:
            weights = Weights(architecture, stored.dials, arrays)
            if [len(weights.source_words), len(weights.output)] != [
                len(x.symbols) for x in stored.vocabulary
            ]:
                raise stored.misfit()
            return OnnxBackend(weights, not exact, threads)
        except (KeyError, TypeError, ValueError):
            raise stored.misfit() from None

    import torch

    from fairseq_control.engines.fairseq_layers.backend import TorchBackend
    from fairseq_control.store.torch_model import torch_model

    if threads != cores():
        torch.set_num_threads(threads)
    model = torch_model(stored).to(device)
    return TorchBackend(model if exact or device == "cpu" else model.half())


def checked_device(device: str | None) -> str:
    """By default a GPU, if there is one."""
    if device not in (None, "cpu") and not (re.fullmatch(r"cuda(:\d+)?", str(device)) and _has_gpu()):
        raise InputError(f"there is no device {device!r}; choose cpu, or cuda if torch sees a GPU")
    return device or ("cuda" if _has_gpu() else "cpu")


def _all_weights(stored: StoredModel) -> dict[str, np.ndarray]:
    if not stored.config.base:
        return stored.weights()
    from fairseq_control.store.torch_model import torch_model  # only torch reads the base checkpoint

    model = torch_model(stored)
    weights = dict(model.named_parameters())
    for name, module in model.named_modules():
        if name.endswith(".update"):
            weights |= {f"{name}.{part}": x for part, x in module.scaled().items()}
    return {name: weight.numpy() for name, weight in weights.items()}


def _has_gpu() -> bool:
    """Asks torch, which is slow to import, only if there is a driver."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "" or not any(Path(path).exists() for path in GPU_DRIVERS):
        return False
    import torch

    return torch.cuda.is_available()
