"""The Tatoeba model, enlarged to the shape of OPUS-MT's Marian models. It translates as before, at that cost.

Random weights would not do: a search's time depends on how sure the model is, and on where it stops.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from data_prep.common.subwords import SPECIALS, Subwords, Vocabulary
from fairseq_control.engines.cpu.conversion import Conversion
from fairseq_control.engines.cpu.loaders.fairseq import FairseqLoader
from fairseq_control.store.integrity import WEIGHTS_FILE, write_checksums
from fairseq_control.store.model_folder import StoredModel

LAYERS, SUBWORDS = 6, 58_101


def write_marian_shape(small: Path, out: Path) -> None:
    """Every feature appears twice, the added layers add nothing, and the added subwords are never likely."""
    stored = StoredModel.open(small)
    loader, old = FairseqLoader(stored.config.architecture), stored.weights()
    read = Conversion(loader.description, loader.sources(old), old, {}).read

    def with_added_subwords(table: np.ndarray) -> np.ndarray:
        """They copy the start symbol, which is never a target."""
        return np.concatenate([table, np.repeat(table[:1], SUBWORDS - len(table), axis=0)])

    arrays = {"decoder.output_projection.weight": with_added_subwords(np.tile(read("output.weight"), 2) / 2)}
    for side in ("encoder", "decoder"):
        arrays[f"{side}.embed_tokens.weight"] = with_added_subwords(
            np.tile(read(f"{side}.words"), 2) / 2**0.5
        )
        arrays[f"{side}.embed_positions.weight"] = np.pad(
            np.tile(read(f"{side}.positions"), 2), [(2, 0), (0, 0)]
        )
    for name, x in old.items():
        if "layer" in name:
            arrays[name] = np.tile(x, (2,) * x.ndim) / x.ndim
        if layer := re.search(r"layers\.(\d)", name):
            added = name.replace(layer[0], f"layers.{int(layer[1]) + LAYERS // 2}")
            arrays[added] = arrays[name] * ("out_proj" not in name and "fc2" not in name)

    shutil.copytree(small, out, copy_function=shutil.copyfile)
    out.chmod(0o755)
    save_file({name: x.astype("f") for name, x in arrays.items()}, out / WEIGHTS_FILE)
    symbols = stored.vocabulary.target.symbols
    dictionary = [*symbols[len(SPECIALS) :], *(f"unused{i}" for i in range(SUBWORDS - len(symbols)))]
    Vocabulary(*[Subwords(stored.vocabulary.target.model, dictionary)] * 2).save(out)
    config = json.loads((out / "config.json").read_bytes())
    shape = config["architecture"]
    shape |= {name: 2 * x for name, x in shape.items() if re.search("coder_.*(dim|heads|layers)$", name)}
    shape |= {name: "learned" in name for name in shape if re.search("learned_pos|^share_", name)}
    config["dials"]["attributes"] = []
    (out / "config.json").write_text(json.dumps(config))
    write_checksums(out)
