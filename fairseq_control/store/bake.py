"""Baking one request into an additive model, which gives a stock fairseq checkpoint.

Adding v to every encoder state moves cross-attention's values by `W_v·v` and changes nothing else, so the
request fits in the bias of that projection.
"""

from argparse import Namespace
from pathlib import Path
from typing import NoReturn

import numpy as np
import torch

from fairseq_control.patches import compat  # noqa: F401

# isort: split
from fairseq.models.transformer import base_architecture

from data_prep.common.binarised import write_dictionary
from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.text import write_lines, writing
from fairseq_control.controls.encoding import weight_table
from fairseq_control.controls.low_rank_scales import FORM
from fairseq_control.controls.request import RequestParser
from fairseq_control.controls.values import resolve
from fairseq_control.models.methods import additive_methods
from fairseq_control.models.options import CONTROL
from fairseq_control.models.pretrained import updated_layers
from fairseq_control.store.model_folder import HUGGING_FACE, StoredModel
from fairseq_control.store.torch_model import torch_model
from fairseq_control.store.torch_weights import write_checkpoint


def bake(folder: Path, request: str, out: Path, allow_out_of_range: bool) -> Path:
    """Write the checkpoint `out`, and beside it a folder with the dictionaries. Returns that folder."""
    stored = StoredModel.open(folder)
    config, dials, data = stored.config, stored.dials, out.with_suffix(".data")
    if config.kind != "transformer" or (dials.attributes and dials.method not in additive_methods()):
        kinds = {"lstm": "an LSTM", HUGGING_FACE: "a Hugging Face base"}
        found = kinds.get(config.kind, f"the method {dials.method}")
        raise InputError(f"only a Transformer with added vectors can be baked, and {folder} has {found}")
    if out.exists() or out == data:
        raise InputError(f"{out} already exists or ends in .data; choose another --out")
    parsed = RequestParser(dials, allow_out_of_range).parse(request)
    controls = resolve(dials, [parsed], _differs_by_sentence, _differs_by_sentence)

    model = torch_model(stored)
    for index, shift in model.encoder.control.shifts(torch.from_numpy(controls)).items():
        projection = model.decoder.layers[index].encoder_attn.v_proj
        projection.bias += projection.weight @ shift[0]
    for layer in updated_layers(model) if model.has_updates else ():
        down, gate, shift, up = layer.update.scaled().values()  # type: ignore[union-attr, operator]
        weights = torch.from_numpy(weight_table(dials, FORM, controls)[0]).float()
        layer.weight.add_((up * (weights @ gate)) @ down)
        layer.bias.add_(up @ (weights @ shift))
        del layer.update
    shape = {
        name: value
        for name, value in config.architecture.items()
        if name not in (*CONTROL, "finetune_layers", "rank")
    }
    args = Namespace(
        arch="transformer", task="translation", criterion="cross_entropy", data=str(data), **shape
    )
    args.source_lang, args.target_lang = config.source_lang, config.target_lang
    base_architecture(args)
    history = {"criterion_name": "CrossEntropyCriterion", "optimizer_name": "FairseqAdam", "num_updates": 0}
    state = {
        "args": args,
        "model": {
            name: x for name, x in model.state_dict().items() if not name.startswith("encoder.control.")
        },
        "optimizer_history": [history | {"lr_scheduler_state": {"best": None}}],
        "extra_state": {"train_iterator": {"epoch": 1, "iterations_in_epoch": 0}},
    }

    with new_folder(data) as scratch, writing(f"{out} and {data}"):
        for lang, subwords in zip((config.source_lang, config.target_lang), stored.vocabulary, strict=True):
            write_dictionary(
                scratch / f"dict.{lang}.txt", subwords.symbols, np.ones(len(subwords.symbols), int)
            )
        stored.vocabulary.save(scratch)
        if (
            tokens := stored.vocabulary.source.tokens
        ) and tokens.codes:  # under the name that fairseq looks for
            write_lines(scratch / "bpecodes", tokens.codes.lines())
        write_checkpoint(state, out)
    return data


def _differs_by_sentence(_: object) -> NoReturn:
    raise InputError(
        "oracle and neutral:F differ for each sentence, so they cannot be baked; give a number or a level"
    )
