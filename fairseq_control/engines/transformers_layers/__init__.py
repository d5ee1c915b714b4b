"""Hugging Face models on that library's own layers, for exact output, GPUs and retrofitting."""

from importlib.util import find_spec

from data_prep.common.errors import InputError

if not find_spec("transformers"):
    raise InputError(
        "retrofitting a Hugging Face model, and running one with --exact or on a GPU, need the extra hf: "
        'pip install ".[hf]"'
    )
