"""The small model, blown up to Transformer-base's shape. It translates as before, at that shape's cost.

Random weights would not do: a search's time depends on how sure the model is, and on where it stops.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
from fairseq_control.engines.cpu.weights import Weights
from safetensors.numpy import save_file

from fairseq_control.store.model_folder import WEIGHTS_FILE, StoredModel

LAYERS = 6


def write_base_shape(small: Path, out: Path) -> None:
    """Every feature appears twice, and the added layers add nothing. Only for the neutral setting."""
    stored = StoredModel.open(small)
    old = Weights(stored.config.architecture, stored.dials, stored.weights())
    arrays = {"decoder.output_projection.weight": np.tile(old.output, 2) / 2}
    for side, words, positions in (
        ("encoder", old.source_words, old.source_positions),
        ("decoder", old.target_words, old.target_positions),
    ):
        arrays[f"{side}.embed_tokens.weight"] = np.tile(words, 2) / 2**0.5
        arrays[f"{side}.embed_positions.weight"] = np.pad(np.tile(positions, 2), [(2, 0), (0, 0)])
    for name, x in old.arrays.items():
        if "layer" in name:
            arrays[name] = np.tile(x, (2,) * x.ndim) / x.ndim
        if layer := re.search(r"layers\.(\d)", name):
            added = name.replace(layer[0], f"layers.{int(layer[1]) + LAYERS // 2}")
            arrays[added] = arrays[name] * ("out_proj" not in name and "fc2" not in name)

    shutil.copytree(small, out)
    save_file({name: x.astype("f") for name, x in arrays.items()}, out / WEIGHTS_FILE)
    config = json.loads((out / "config.json").read_bytes())
    shape = config["architecture"]
    shape |= {name: 2 * x for name, x in shape.items() if re.search("coder_.*(dim|heads|layers)$", name)}
    shape |= {name: "learned" in name for name in shape if re.search("learned_pos|^share_", name)}
    config["dials"]["attributes"] = []
    (out / "config.json").write_text(json.dumps(config))
