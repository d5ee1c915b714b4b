"""Opening a pretrained model of either kind. A checkpoint needs fairseq, which may be absent."""

from pathlib import Path

from data_prep.common.errors import InputError
from fairseq_control.retrofit.base import Base
from fairseq_control.retrofit.hf_base import HfBase


def open_base(name: str) -> Base:
    """A file is a fairseq checkpoint. Anything else is a Hugging Face model's folder or name."""
    if Path(name).is_file():
        from fairseq_control.retrofit.fairseq_base import FairseqBase

        return FairseqBase(Path(name))
    if not Path(name).exists() and (name.endswith(".pt") or name.startswith(("/", "."))):
        raise InputError(f"{name} does not exist")
    return HfBase(name)
