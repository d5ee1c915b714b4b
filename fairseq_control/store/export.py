"""From a checkpoint to a model folder, and from that back to fairseq's model."""

import json
import shutil
import sys
from argparse import Namespace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
from fairseq.data import Dictionary

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.manifest import MANIFEST_FILE, MODEL_FILE, TABLE_FILE, Manifest
from data_prep.common.subwords import Subwords, Vocabulary
from fairseq_control.controls.dials import NO_DIALS
from fairseq_control.models.controlled import ControlledModel
from fairseq_control.models.lstm import ControlledLSTM, additive_lstm
from fairseq_control.models.options import CONTROL, architecture_of
from fairseq_control.models.pretrained import add_low_ranks, load_and_freeze
from fairseq_control.models.transformer import ControlledTransformer, additive_transformer
from fairseq_control.store.checkpoint import Provenance, read_checkpoint, transformer_arguments
from fairseq_control.store.model_folder import ModelConfig, StoredModel
from fairseq_control.store.torch_weights import read_weights, trained_weights, write_weights

KINDS: dict[str, Any] = {
    "transformer": (ControlledTransformer, additive_transformer),
    "lstm": (ControlledLSTM, additive_lstm),
}


def export(checkpoint: Path, out: Path, data: Path | None = None) -> None:
    """A plain Transformer exports too, as a model without dials, if `data` names its data folder."""
    with new_folder(out) as folder:
        state = read_checkpoint(checkpoint)
        kind = "lstm" if "decoder.cell.weight_ih" in state["model"] else "transformer"
        args = state["cfg"]["model"] if kind == "lstm" else transformer_arguments(state, checkpoint)
        provenance = _provenance(state, checkpoint, data)
        config = ModelConfig(
            provenance.source_lang,
            provenance.target_lang,
            architecture_of(args) | {name: getattr(args, name) for name in CONTROL if hasattr(args, name)},
            json.loads(getattr(args, "dials", NO_DIALS.to_json())),
            kind,
        )
        model = build_model(config, provenance.vocabulary)
        try:
            model.load_state_dict(state["model"])
        except RuntimeError as error:
            raise InputError(
                f"the weights in {checkpoint} do not fit its settings and data: {error}"
            ) from None

        config.save(folder)
        write_weights(trained_weights(model), folder)
        provenance.vocabulary.save(folder)
        if (provenance.data / TABLE_FILE).is_file() and provenance.vocabulary.matches(
            Vocabulary.load(provenance.data)
        ):
            shutil.copyfile(provenance.data / TABLE_FILE, folder / TABLE_FILE)
        elif "monotonicity" in model.dials.names:
            print(
                f"{provenance.data} no longer holds the training data, so the model has no alignment table. "
                "It translates as usual; to measure monotonicity with it, export with --data.",
                file=sys.stderr,
            )


def torch_model(stored: StoredModel) -> ControlledModel:
    try:
        model = build_model(stored.config, stored.vocabulary)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, AssertionError) as error:
        raise InputError(f"{stored.folder / MODEL_FILE} is damaged: {error!r}") from None
    if base := stored.config.base:
        base.verify([path := base.local_path(stored.folder)], stored.folder)
        load_and_freeze(model, read_checkpoint(path)["model"], stored.config.architecture["finetune_layers"])
        add_low_ranks(model, stored.config.architecture["rank"])
    read_weights(model, stored)
    return model


def _provenance(state: dict[str, Any], checkpoint: Path, data: Path | None) -> Provenance:
    recorded = Provenance.from_state(state.get("task_state") or {})
    if data is None:
        if recorded is None:
            raise InputError(
                f"{checkpoint} is a plain checkpoint: name the folder with its {MANIFEST_FILE} by --data"
            )
        return recorded
    manifest = Manifest.load(data)
    given = Provenance(manifest.source_lang, manifest.target_lang, Vocabulary.load(data), data)
    if recorded and not recorded.vocabulary.matches(given.vocabulary):
        raise InputError(f"{checkpoint} was trained with other subwords than those of {data}")
    return given


def build_model(config: ModelConfig, vocabulary: Vocabulary) -> ControlledModel:
    args = Namespace(**config.architecture, dials=json.dumps(config.dials))
    model, fill_in = KINDS[config.kind]
    fill_in(args)
    source, target = map(_dictionary, vocabulary)
    task = SimpleNamespace(source_dictionary=source, target_dictionary=target, attributes=[])
    return model.build_model(args, task)


def _dictionary(subwords: Subwords) -> Dictionary:
    dictionary = Dictionary()
    for symbol in subwords.symbols:
        dictionary.add_symbol(symbol)
    return dictionary
