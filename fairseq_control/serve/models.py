"""The loaded models, and a view of one that pauses between the steps of its search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from data_prep.common.errors import InputError
from fairseq_control.search.backend import Backend, Batch
from fairseq_control.search.searcher import Searcher
from fairseq_control.search.steps import Decoder, Step, TopK
from fairseq_control.serve.turns import Pause
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.translate.translator import Translator


class Model(Translator):
    """A translator that several jobs can share fairly."""

    def __init__(self, stored: StoredModel, searcher: Searcher, *settings: Any) -> None:
        super().__init__(stored, searcher, *settings)
        self._parts = stored, searcher, settings

    def pausing(self, pause: Pause) -> Translator:
        """A translator on the same weights that calls `pause` before each step of the model."""
        stored, searcher, settings = self._parts
        backend = cast(Backend, _PausingBackend(searcher.backend, pause))
        return Translator(stored, replace(searcher, backend=backend), *settings)


Models = Mapping[str, Model]  # by name, in the order of the command line


def named(models: Models, name: str | None) -> Model:
    """The model of this name. A server with only one needs no name."""
    if name is None and len(models) == 1:
        return next(iter(models.values()))
    if name is None or name not in models:
        cause = "say which model to use" if name is None else f"there is no model {name!r}"
        raise InputError(f"{cause}; choose from {', '.join(models)}")
    return models[name]


@dataclass
class _PausingBackend:
    backend: Backend
    pause: Pause

    def __getattr__(self, name: str) -> Any:
        return getattr(self.backend, name)

    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        self.pause()
        batch = self.backend.open(sources)
        # A batch with a search of its own can pause only before it starts.
        return _PausingBatch(batch, self.pause) if type(batch).search is Batch.search else batch


@dataclass
class _PausingBatch(Batch):
    batch: Batch
    pause: Pause

    def decoder(self, controls: np.ndarray) -> Decoder:
        return _PausingDecoder(self.batch.decoder(controls), self.pause)


class _PausingDecoder(Decoder):
    def __init__(self, decoder: Decoder, pause: Pause) -> None:
        self.decoder, self.pause, self.tags = decoder, pause, decoder.tags

    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        self.pause()
        return self.decoder.advance(step, count, asked)
