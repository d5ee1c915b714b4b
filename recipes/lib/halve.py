"""usage: halve.py MODEL OUT. Copies a model folder, with its weights in float16."""

import shutil
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from fairseq_control.store.integrity import WEIGHTS_FILE, write_checksums

if __name__ == "__main__":
    model, out = map(Path, sys.argv[1:])
    shutil.copytree(model, out)
    weights = {name: x.astype(np.float16) for name, x in load_file(model / WEIGHTS_FILE).items()}
    (out / WEIGHTS_FILE).write_bytes(save(weights))
    write_checksums(out)
