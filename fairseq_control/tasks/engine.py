"""The CPU engine, on a model that fairseq has loaded and on fairseq's batches."""

import logging
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch

from data_prep.common.hardware import keep_freed_memory
from data_prep.common.subwords import Vocabulary
from fairseq_control.engines.cpu.description import Unsupported
from fairseq_control.engines.cpu.loading import load_cpu_backend
from fairseq_control.search.backend import Backend
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.store.model_folder import ModelConfig, StoredModel

# Each of the engine's threads searches its own sentences, while torch's share every multiplication.
# With fewer hypotheses than this for each thread, the engine does not make up for converting the weights.
LEAST_HYPOTHESES = 32

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _ModelInMemory(StoredModel):
    tensors: dict[str, np.ndarray]

    def weights(self) -> dict[str, np.ndarray]:
        return self.tensors


def load_engine(model: Any, vocabulary: Vocabulary, hypotheses: int) -> Backend | None:
    """The engine in float32, or None if batches with so many hypotheses should run on the model's layers."""
    weight, threads = next(model.parameters()), torch.get_num_threads()
    # The engine copies the weights, so it must not serve --eval-bleu, under which they go on changing.
    is_final = model._is_generation_fast
    if not (is_final and weight.is_cpu and weight.dtype == torch.float32):
        return None
    if hypotheses < LEAST_HYPOTHESES * threads:
        return None
    config = ModelConfig("", "", model.architecture, model.dials.stored())
    tensors = {name: x.detach().numpy() for name, x in model.named_parameters()}
    keep_freed_memory()
    try:
        return load_cpu_backend(
            _ModelInMemory(Path(), config, model.dials, vocabulary, tensors), False, threads
        )
    except Unsupported as error:
        logger.info("translating with fairseq's layers, since the CPU engine lacks %s", error)
        return None


def search_in_parts(
    engine: Backend,
    sources: Sequence[Sequence[int]],
    controls: np.ndarray,
    options: SearchOptions,
    limit: int,
) -> Hypotheses:
    """Search one of fairseq's batches in parts that fit the CPU's cache, as many for each thread."""

    def search(rows: np.ndarray) -> Hypotheses:
        batch = engine.open([sources[row] for row in rows])
        return batch.search(controls[rows], options, Stops.at(np.full(len(rows), limit)))

    rounds = math.ceil(len(sources) * options.beam / (engine.batch_size * engine.workers))
    parts = np.array_split(np.arange(len(sources)), min(rounds * engine.workers, len(sources)))
    with ThreadPoolExecutor(engine.workers) as pool:
        return list(chain.from_iterable(pool.map(search, parts)))
