"""Hugging Face translation models, on that library's own modules and search. Needs the extra `hf`."""

from importlib.util import find_spec

from data_prep.common.errors import InputError

if not find_spec("transformers"):
    raise InputError('Hugging Face models need the extra hf: run pip install ".[hf]" in the checkout')
