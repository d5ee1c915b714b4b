"""Fine-tuning a plain Transformer into a controlled one."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from data_prep.common.errors import InputError
from fairseq_control.controls.encoding import check_finetune_layers
from fairseq_control.models.checkpoint import Provenance, training_data, transformer_arguments
from fairseq_control.models.low_rank import low_ranks
from fairseq_control.models.methods import additive_methods
from fairseq_control.models.options import architecture_of, refuse_dials
from fairseq_control.patches.safe_loading import read_checkpoint

DEFAULT_LAYERS = 2


def add_pretrained_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--pretrained-checkpoint", metavar="CKPT", help="add dials to this plain Transformer, in its shape")
    add(
        "--finetune-layers", type=int, metavar="N", help="of it, train the last N decoder layers (default: 2)"
    )
    add("--reinit-layers", action="store_true", help="start those layers afresh")


def adopt_shape(args: Namespace, task: Any) -> dict[str, Tensor] | None:
    """Give `args` the shape of `--pretrained-checkpoint`, if there is one, and return its weights."""
    if args.pretrained_checkpoint is None:
        if args.finetune_layers is not None or args.reinit_layers:
            raise InputError("--finetune-layers and --reinit-layers need --pretrained-checkpoint")
        return None
    if args.control_method not in additive_methods():
        raise InputError(
            f"--pretrained-checkpoint needs --control-method {' or '.join(additive_methods())}: "
            "a frozen encoder cannot learn to read a prefix"
        )
    path = Path(args.pretrained_checkpoint)
    state = read_checkpoint(path)
    plain = transformer_arguments(state, path)
    refuse_dials(plain, path)
    _check_dictionaries(state, task, path)

    vars(args).update(architecture_of(plain))
    if args.finetune_layers is None:
        args.finetune_layers = min(DEFAULT_LAYERS, args.decoder_layers)
    check_finetune_layers(args.finetune_layers, args.decoder_layers)
    if args.control_layers is None:
        # Vectors in a frozen layer would pull the backward pass through it.
        args.control_layers = args.finetune_layers or None
    return state["model"]


def load_and_freeze(model: Any, weights: dict[str, Tensor], last_layers: int, reinit: bool = False) -> None:
    """Load a plain model's weights, and freeze all but the control method and the last decoder layers."""
    layers = range(len(model.decoder.layers) - last_layers, len(model.decoder.layers))
    trained = ("encoder.control.", *(f"decoder.layers.{index}." for index in layers))
    fresh = trained if reinit else trained[:1]
    own = {name: value for name, value in model.state_dict().items() if name.startswith(fresh)}
    model.load_state_dict(weights | own)
    for name, parameter in model.named_parameters():
        parameter.requires_grad_(name.startswith(trained))


def updated_layers(model: Any) -> list[nn.Linear]:
    """The layers that get low-rank updates: the decoder's only, so one encoder pass serves all requests."""
    return [linear for layer in model.decoder.layers._modules.values() for linear in (layer.fc1, layer.fc2)]


def add_low_ranks(model: Any, rank: int) -> None:
    layers = updated_layers(model)
    for layer, update in zip(layers, low_ranks(layers, rank, model.dials, True), strict=True):
        layer.update = update
    model.has_updates = True


def _check_dictionaries(state: dict[str, Any], task: Any, path: Path) -> None:
    """Refuse other dictionaries than the task's. A plain checkpoint records only their size and folder."""
    provenance = Provenance.from_state(state.get("task_state") or {})
    same = provenance is None or provenance.vocabulary.matches(task.vocabulary)
    for coder, lang, dictionary in (
        ("encoder", task.cfg.source_lang, task.source_dictionary),
        ("decoder", task.cfg.target_lang, task.target_dictionary),
    ):
        same &= len(state["model"][f"{coder}.embed_tokens.weight"]) == len(dictionary)
        original = training_data(state) / f"dict.{lang}.txt"
        if provenance is None and original.is_file():
            same &= task.load_dictionary(str(original)).symbols == dictionary.symbols
    if not same:
        raise InputError(f"{path} was trained with other dictionaries than those of {task.cfg.data}")
