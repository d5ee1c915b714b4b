"""Exporting a fairseq checkpoint as a model folder."""

import json
import logging
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.manifest import MANIFEST_FILE, TABLE_FILE, Manifest
from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.dials import NO_DIALS
from fairseq_control.models.checkpoint import Provenance, transformer_arguments
from fairseq_control.models.options import CONTROL, architecture_of
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.model_folder import ModelConfig
from fairseq_control.store.torch_model import build_model
from fairseq_control.store.torch_weights import write_model_folder

logger = logging.getLogger(__name__)


def export(checkpoint: Path, out: Path, data: Path | None = None) -> None:
    """Write `checkpoint` as the new model folder `out`.

    `data` is the data folder that the model was trained on. It is needed if that has moved, and for a plain
    Transformer, which becomes a model without dials.
    """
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
            ) from error

        table = _alignment_table(provenance)
        if table is None and "monotonicity" in model.dials.names:
            logger.warning(
                "%s no longer holds the training data, so the model has no alignment table. "
                "It translates as usual; to measure monotonicity with it, export with --data.",
                provenance.data,
            )
        write_model_folder(folder, config, model, provenance.vocabulary, table)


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


def _alignment_table(provenance: Provenance) -> Path | None:
    """The table in the training data's folder, unless it is gone or the folder now holds other data."""
    table = provenance.data / TABLE_FILE
    is_usable = table.is_file() and provenance.vocabulary.matches(Vocabulary.load(provenance.data))
    return table if is_usable else None
