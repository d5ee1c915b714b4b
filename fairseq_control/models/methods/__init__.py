"""Control methods: the ways in which attribute values become model input."""

from argparse import Namespace

from fairseq_control.controls.dials import Dials
from fairseq_control.models.methods.base import ControlMethod
from fairseq_control.models.methods.tags import Tags
from fairseq_control.models.methods.vectors import AddedVectors, PrefixVector


def build_method(args: Namespace, dials: Dials) -> ControlMethod:
    if not dials.attributes:
        return ControlMethod()
    if dials.uses_tags:
        return Tags(dials, args.encoder_embed_dim)
    return {"add": AddedVectors, "prefix": PrefixVector}[dials.method](args, dials)
