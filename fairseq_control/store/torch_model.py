"""Building fairseq's torch model from a model folder."""

import json
from argparse import Namespace
from types import SimpleNamespace
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
from fairseq.data import Dictionary

from data_prep.common.errors import InputError
from data_prep.common.manifest import MODEL_FILE
from data_prep.common.subwords import SPECIALS, Subwords, Vocabulary
from fairseq_control.models.controlled import ControlledModel
from fairseq_control.models.lstm import ControlledLSTM, additive_lstm
from fairseq_control.models.pretrained import add_low_ranks, load_and_freeze
from fairseq_control.models.transformer import ControlledTransformer, additive_transformer
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.model_folder import ModelConfig, StoredModel
from fairseq_control.store.torch_weights import read_weights

# For each kind of model: its class, and the function that fills in its default arguments.
KINDS: dict[str, Any] = {
    "transformer": (ControlledTransformer, additive_transformer),
    "lstm": (ControlledLSTM, additive_lstm),
}


def torch_model(stored: StoredModel) -> ControlledModel:
    """The stored model with its weights, ready to translate."""
    try:
        model = build_model(stored.config, stored.vocabulary)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, AssertionError) as error:
        raise InputError(f"{stored.folder / MODEL_FILE} is damaged: {error!r}") from error
    if base := stored.config.base:
        base.verify([path := base.local_path(stored.folder)], stored.folder)
        weights = read_checkpoint(path)["model"]
        try:
            load_and_freeze(model, weights, stored.config.architecture["finetune_layers"])
        except (RuntimeError, KeyError) as error:
            raise InputError(f"the settings or subwords in {stored.folder} do not fit {path}") from error
        add_low_ranks(model, stored.config.architecture["rank"])
    read_weights(model, stored)
    return model


def build_model(config: ModelConfig, vocabulary: Vocabulary) -> ControlledModel:
    """The model that `config` describes, with freshly initialised weights."""
    args = Namespace(**config.architecture, dials=json.dumps(config.dials))
    model_class, fill_in_defaults = KINDS[config.kind]
    fill_in_defaults(args)
    source, target = map(_dictionary, vocabulary)
    task = SimpleNamespace(source_dictionary=source, target_dictionary=target, attributes=[])
    return model_class.build_model(args, task)


def _dictionary(subwords: Subwords) -> Dictionary:
    dictionary = Dictionary()
    for symbol in subwords.symbols[len(SPECIALS) :]:
        dictionary.add_symbol(symbol, overwrite=True)  # a repeated symbol has an embedding each time
    return dictionary
