"""Translating with an exported model, from Python."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from data_prep.annotation import Annotator
from data_prep.errors import InputError
from data_prep.subwords import EOS, PAD
from fairseq_control import model_folder
from fairseq_control.decoding.beam import BeamSearch, SearchOptions
from fairseq_control.decoding.controlled import generate
from fairseq_control.request import Request, RequestParser, needs_references
from fairseq_control.training.hardware import keep_freed_memory

# Source tokens times beam in one batch: small enough for a CPU's cache, or large enough to fill a GPU.
BATCH_SIZE = {"cpu": 6000, "cuda": 100_000}


class Translation(NamedTuple):
    text: str
    score: float  # natural log-probability, divided by length ** lenpen


class Translator:
    """`Translator.load(path).translate(["Come in!"], politeness="polite", length=0.9)`"""

    def __init__(self, folder: Path, device: torch.device, allow_out_of_range: bool) -> None:
        config, self.vocabulary, model = model_folder.load(folder)
        self.model, self.device = model.to(device), device
        self.source_lang, self.target_lang = config.source_lang, config.target_lang
        self.dials = model.dials
        self.parser = RequestParser(self.dials, allow_out_of_range)
        self.annotator = Annotator.of(folder.absolute())

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, device: str | None = None, allow_out_of_range: bool = False
    ) -> "Translator":
        """Open a folder made by `fairseq-control export`, on a GPU if there is one."""
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        return cls(Path(path), torch.device(device), allow_out_of_range)

    def translate(
        self, texts: str | Sequence[str], attr_weights: str | Sequence[str] = "", **options: Any
    ) -> Any:
        """The best translation of each text, or of the one text given. Takes the options of `nbest`."""
        if isinstance(texts, str):
            return self.translate([texts], attr_weights, **options)[0]
        return [best.text for (best,) in self.nbest(texts, 1, attr_weights, **options)]

    def nbest(
        self,
        texts: Sequence[str],
        n: int,
        attr_weights: str | Sequence[str] = "",
        *,
        references: Sequence[str] | None = None,
        beam: int | None = None,
        lenpen: float = SearchOptions.lenpen,
        **attributes: Any,
    ) -> list[list[Translation]]:
        """The `n` best translations of each text.

        A request is `attr_weights`, as on the command line, or attributes by name, or both.
        Each is one value for all texts or a list with one for each; None is neutral.
        """
        texts = [texts] if isinstance(texts, str) else list(texts)
        options = SearchOptions(max(n, SearchOptions.beam) if beam is None else beam, lenpen)
        if not 1 <= n <= options.beam:
            raise InputError(f"n must be from 1 to the beam, {options.beam}")
        columns = [_for_each("attr_weights", attr_weights, texts)]
        for name, values in attributes.items():
            columns.append(
                [f"{name}={'neutral' if v is None else v}" for v in _for_each(name, values, texts)]
            )
        parse = cache(self.parser.parse)
        requests = [parse(",".join(filter(None, row))) for row in zip(*columns, strict=True)]
        if references is not None:
            references = _for_each("references", references, texts)
        (results,) = self.search(texts, [requests], options, references)
        return [translations[:n] for translations in results]

    def search(
        self,
        texts: Sequence[str],
        settings: Sequence[Sequence[Request]],
        options: SearchOptions,
        references: Sequence[str] | None = None,
        first_line: int = 1,
    ) -> list[list[list[Translation]]]:
        """Results by setting, text and rank. A setting holds a parsed request for each text.

        An additive model encodes each text once, however many settings there are.
        """
        keep_freed_memory()
        oracle = self._oracle(texts, settings, references)
        sources = self._encode(texts, first_line)
        results = [[[Translation("", 0.0)] * options.beam for _ in texts] for _ in settings]
        for rows in _batches(sources, BATCH_SIZE.get(self.device.type, BATCH_SIZE["cpu"]) // options.beam):
            tokens = pad_sequence([torch.tensor([*sources[row], EOS]) for row in rows], True, PAD).to(
                self.device
            )
            search = BeamSearch(self.model, tokens, options)
            measured = {name: values[rows] for name, values in oracle.items()}
            for requests, result in zip(settings, results, strict=True):
                found = generate(
                    search, tokens, self.dials, [requests[row] for row in rows], measured.__getitem__
                )
                for row, hypotheses in zip(rows, found, strict=True):
                    result[row] = [
                        Translation(self.vocabulary.target.decode(h["tokens"].tolist()), float(h["score"]))
                        for h in hypotheses
                    ]
        return results

    def _encode(self, texts: Sequence[str], first_line: int) -> list[list[int]]:
        sources = self.vocabulary.source.encode(texts)
        limit = self.model.encoder.max_positions() - 1
        for line, source in enumerate(sources, start=first_line):
            if len(source) > limit:
                raise InputError(
                    f"line {line} has {len(source)} subwords and the model takes {limit}; split it"
                )
        return sources

    def _oracle(
        self, texts: Sequence[str], settings: Sequence[Sequence[Request]], references: Sequence[str] | None
    ) -> dict[str, np.ndarray]:
        names = {name for requests in settings for request in requests for name in needs_references(request)}
        if not names:
            return {}
        if references is None:
            raise InputError("oracle needs references: give --references FILE, or references= in Python")
        pairs = list(zip(texts, references, strict=True))
        return {name: self.annotator.values(name, pairs) for name in names}


def _for_each(name: str, value: Any, texts: Sequence[str]) -> list[Any]:
    values = [value] * len(texts) if value is None or np.isscalar(value) else list(value)
    if len(values) != len(texts):
        raise InputError(f"{name} has {len(values)} values for {len(texts)} texts")
    return values


def _batches(sources: Sequence[list[int]], max_tokens: int) -> Iterator[list[int]]:
    """Rows of similar length. Empty ones need no model."""
    batch: list[int] = []
    for row in sorted(
        (row for row, source in enumerate(sources) if source), key=lambda row: len(sources[row])
    ):
        if batch and (len(batch) + 1) * (len(sources[row]) + 1) > max_tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
