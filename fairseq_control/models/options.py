"""The flags that say how a model is controlled."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials, attribute_names
from fairseq_control.models.methods import additive_methods, method_classes

VECTOR_LR_SCALES = {"standardised": 10.0, "paper": 1.0}

# The arguments that a model folder keeps: those of the plain model, and those of the control method.
ARCHITECTURE = (
    r"(en|de)coder_(layers|(ffn_)?embed_dim|(in|out)put_dim|attention_heads|normalize_before|learned_pos)"
    r"|share_\w+|scale_\w+|no_(scale_embedding|token_positional_embeddings|decoder_final_norm|cross_attention)"
    r"|activation_fn|layernorm_embedding|cross_self_attention|max_(source|target)_positions"
    r"|adaptive_softmax_(cutoff|factor)|tie_adaptive_\w+|base_(sub)?layers|quant_noise_pq(_block_size)?"
)
CONTROL = ("control_layers", "vector_per_layer", "vector_form", "vector_lr_scale")


def add_control_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--control-method", choices=list(method_classes()), help="how attributes reach the model")
    add(
        "--attrs",
        metavar="NAME,…",
        help="attributes to learn, in tag order, or none (default: all in the data)",
    )
    add("--continuous-attrs", metavar="NAME,…", help="discrete attributes whose levels share one vector")
    add("--control-layers", type=int, metavar="N", help="only the last N decoder layers see the vectors")
    add("--vector-per-layer", action="store_true", help="give each of those layers vectors of its own")
    add("--vector-form", choices=list(VECTOR_LR_SCALES), help="how a number weights its vectors")
    add("--vector-lr-scale", type=float, metavar="S", help="the vectors learn S times as fast as the rest")


def set_defaults(args: Namespace, **defaults: Any) -> None:
    for name, value in defaults.items():
        vars(args).setdefault(name, value)


def set_control_defaults(args: Namespace, method: str) -> None:
    set_defaults(args, control_method=method, attrs=None, continuous_attrs="", control_layers=None)
    set_defaults(args, pretrained_checkpoint=None, finetune_layers=None, reinit_layers=False)
    set_defaults(args, vector_per_layer=False, vector_form="standardised")
    set_defaults(args, vector_lr_scale=VECTOR_LR_SCALES[args.vector_form])


def checked_dials(args: Namespace, available: Sequence[Attribute]) -> Dials:
    """The dials of a new model. Flags that would do nothing are refused."""
    by_name = {attribute.name: attribute for attribute in available}
    names = list(by_name) if args.attrs is None else attribute_names("--attrs", args.attrs, list(by_name))
    discrete = [name for name in names if by_name[name].levels]
    continuous = attribute_names("--continuous-attrs", args.continuous_attrs, discrete)
    dials = Dials(args.control_method, [by_name[name] for name in names], continuous)

    if dials.style and dials.style.name in continuous:
        raise InputError(
            f"--continuous-attrs: {dials.style.name} is a style, which has a vector for each level"
        )
    if dials.uses_tags and continuous:
        raise InputError("--continuous-attrs needs vectors, not tags")
    if dials.method not in additive_methods() and (args.control_layers is not None or args.vector_per_layer):
        raise InputError(
            f"--control-layers and --vector-per-layer need --control-method {' or '.join(additive_methods())}"
        )
    if args.control_layers is not None and not 1 <= args.control_layers <= args.decoder_layers:
        raise InputError(f"--control-layers must be from 1 to the decoder's {args.decoder_layers}")
    if not args.vector_lr_scale > 0:
        raise InputError("--vector-lr-scale must be above 0")
    return dials


def refuse_unsupported(args: Namespace) -> None:
    """Refuse the Transformer options that do not work with control, or that could run code."""
    if args.offload_activations:
        raise InputError("--offload-activations is not supported; --checkpoint-activations is")
    if args.no_cross_attention or args.cross_self_attention:
        raise InputError(
            "control needs cross-attention: drop --no-cross-attention and --cross-self-attention"
        )
    # fairseq passes the next two to `eval`, and they may come from a stranger's model.
    if any(value for name, value in vars(args).items() if name.endswith("xformers_att_config")):
        raise InputError("xFormers attention is not supported")
    if not re.fullmatch(r"[\d, \[\]]*", str(args.adaptive_softmax_cutoff or "")):
        raise InputError("--adaptive-softmax-cutoff must be a list of numbers")


def refuse_dials(args: Namespace, path: Path) -> None:
    """Refuse a checkpoint that has dials, where a plain one is needed."""
    if getattr(args, "dials", None) and Dials.from_json(args.dials).attributes:
        raise InputError(f"{path} has dials already; go on training it with --finetune-from-model")


def architecture_of(args: Namespace) -> dict[str, Any]:
    """The part of a checkpoint's many arguments that decides what the plain model computes."""
    return {
        name: value
        for name, value in vars(args).items()
        if re.fullmatch(ARCHITECTURE, name) and isinstance(value, int | float | str)
    }


def stored_architecture(args: Namespace) -> dict[str, Any]:
    """The arguments that a model folder keeps, and that the CPU engine reads."""
    return architecture_of(args) | {name: getattr(args, name) for name in CONTROL if hasattr(args, name)}
