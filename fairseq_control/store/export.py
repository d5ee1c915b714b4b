"""Exporting a fairseq checkpoint as a model folder."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.manifest import MANIFEST_FILE, TABLE_FILE, Manifest
from data_prep.common.subwords import Vocabulary
from data_prep.common.subwords.stock import log_tokens, with_tokenisation
from fairseq_control.controls.dials import NO_DIALS
from fairseq_control.models.checkpoint import Provenance, training_data, transformer_arguments
from fairseq_control.models.options import stored_architecture
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.store.model_folder import ModelConfig
from fairseq_control.store.stock import check_direction, checkpoint_vocabulary, trained_languages
from fairseq_control.store.torch_model import build_model
from fairseq_control.store.torch_weights import write_model_folder

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StockSettings:
    """What the user says about a stock checkpoint. Whatever is left out is worked out from its files."""

    source_lang: str | None = None
    target_lang: str | None = None
    subword_model: Sequence[Path] = ()
    tokens: str | None = None


def export(checkpoint: Path, out: Path, data: Path | None = None, stock: StockSettings | None = None) -> None:
    """Write `checkpoint` as the new model folder `out`.

    `data` is the data folder that the model was trained on, if that has moved. A plain Transformer becomes a
    model without dials.
    """
    with new_folder(out) as folder:
        state = read_checkpoint(checkpoint)
        kind = "lstm" if "decoder.cell.weight_ih" in state["model"] else "transformer"
        args = state["cfg"]["model"] if kind == "lstm" else transformer_arguments(state, checkpoint)
        provenance = _provenance(state, checkpoint, data, stock or StockSettings())
        config = ModelConfig(
            provenance.source_lang,
            provenance.target_lang,
            stored_architecture(args),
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


def _provenance(
    state: dict[str, Any], checkpoint: Path, data: Path | None, stock: StockSettings
) -> Provenance:
    recorded = Provenance.from_state(state.get("task_state") or {})
    is_prepared = data is not None and (data / MANIFEST_FILE).is_file()
    if not (recorded or is_prepared):
        return _stock_provenance(state, checkpoint, data, stock)
    if stock != StockSettings():
        origin = checkpoint if recorded else data
        raise InputError(
            f"{origin} records its languages and subwords: drop -s, -t, --bpe-codes and --tokens"
        )
    if data is None:
        assert recorded
        return recorded
    manifest = Manifest.load(data)
    given = Provenance(manifest.source_lang, manifest.target_lang, Vocabulary.load(data), data)
    if recorded and not recorded.vocabulary.matches(given.vocabulary):
        raise InputError(f"{checkpoint} was trained with other subwords than those of {data}")
    check_direction(state, checkpoint, given.source_lang, given.target_lang)
    return given


def _stock_provenance(
    state: dict[str, Any], checkpoint: Path, data: Path | None, stock: StockSettings
) -> Provenance:
    trained = trained_languages(state)
    source, target = stock.source_lang or trained[0], stock.target_lang or trained[1]
    if not (source and target):
        raise InputError(f"{checkpoint} does not name its languages; give -s and -t")
    check_direction(state, checkpoint, source, target)
    vocabulary = checkpoint_vocabulary(state, checkpoint, (source, target), stock.subword_model, data)
    vocabulary = with_tokenisation(vocabulary, stock.tokens)
    log_tokens(vocabulary)
    return Provenance(source, target, vocabulary, data or training_data(state))


def _alignment_table(provenance: Provenance) -> Path | None:
    """The table in the training data's folder, unless it is gone or the folder now holds other data."""
    table = provenance.data / TABLE_FILE
    is_usable = table.is_file() and provenance.vocabulary.matches(Vocabulary.load(provenance.data))
    return table if is_usable else None
