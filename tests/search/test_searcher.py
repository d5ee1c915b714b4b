"""Batching."""

import pytest

from fairseq_control import InputError
from fairseq_control.engines.choice import load_backend
from fairseq_control.search.options import SearchOptions
from fairseq_control.search.searcher import Searcher
from fairseq_control.store.model_folder import StoredModel


def test_batches_shrink_when_memory_runs_out(toy_model, monkeypatch):
    stored = StoredModel.open(toy_model)
    backend, sources = load_backend(stored, "cpu", False, 1), [[5 + i % 30, 6 + i // 30] for i in range(200)]
    real_open, failures, room = backend.open, [], len(sources)

    def open_within_room(batch):
        if len(batch) > room:
            failures.append(len(batch))
            raise MemoryError
        return real_open(batch)

    def translate():
        (found,) = Searcher(backend, stored.dials)(sources, [[{}] * len(sources)], SearchOptions(2))
        return [best["tokens"].tolist() for best, *_ in found]

    monkeypatch.setattr(backend, "open", open_within_room)
    backend.memory_errors, expected, room = (MemoryError,), translate(), 10
    assert translate() == expected
    assert failures
    failures.clear()
    assert translate() == expected
    assert not failures

    room = 0
    with pytest.raises(InputError, match="too little free memory"):
        translate()
