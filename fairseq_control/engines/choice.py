"""Choosing the backend that computes a stored model."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.hardware import cores
from fairseq_control.engines.cpu.description import Unsupported
from fairseq_control.engines.cpu.loading import load_cpu_backend
from fairseq_control.search.backend import Backend
from fairseq_control.store.model_folder import HUGGING_FACE, StoredModel

GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and either under WSL


def load_backend(stored: StoredModel, device: str | None, exact: bool, threads: int | None) -> Backend:
    """The CPU engine, unless the model needs the layers of the library that it was made with.

    Those serve GPUs, unusual architectures, and the exact output of a Hugging Face model, which is that of
    the library's own search.
    """
    is_hugging_face, threads = stored.config.kind == HUGGING_FACE, threads or cores()
    library = "transformers" if is_hugging_face else "fairseq"
    device = checked_device(device if device or find_spec(library) else "cpu")
    if device == "cpu" and not (is_hugging_face and exact):
        try:
            return load_cpu_backend(stored, not exact, threads)
        except Unsupported as error:
            if not find_spec(library):
                raise InputError(f"{stored.folder} has {error}, and so needs {library} installed") from error
    if is_hugging_face:
        from fairseq_control.engines.transformers_layers.backend import HfBackend

        return HfBackend.load(stored, device, exact, threads)

    from fairseq_control.engines.fairseq_layers.backend import TorchBackend

    return TorchBackend.load(stored, device, exact, threads)


def checked_device(device: str | None) -> str:
    """The device given, if it exists. By default a GPU, if torch can use one."""
    if device not in (None, "cpu") and not (re.fullmatch(r"cuda(:\d+)?", str(device)) and _has_gpu()):
        raise InputError(f"there is no device {device!r}; choose cpu, or cuda if torch sees a GPU")
    return device or ("cuda" if _has_gpu() else "cpu")


def _has_gpu() -> bool:
    """Asks torch, which is slow to import, only if there is a driver."""
    has_driver = os.environ.get("CUDA_VISIBLE_DEVICES") != "" and any(
        Path(path).exists() for path in GPU_DRIVERS
    )
    if not (has_driver and find_spec("torch")):
        return False
    import torch

    return torch.cuda.is_available()
