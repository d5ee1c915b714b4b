"""Translating with a Hugging Face model.

Neutral and exact output come from its own `generate`. Where a search is pruned or bounded, the shared one
steps through the same modules, on a CPU in int8.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import takewhile
from threading import Lock
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from data_prep.common.hardware import cores, keep_freed_memory
from data_prep.common.subwords import EOS, PAD, UNK
from data_prep.common.text import chunked
from fairseq_control.engines.torch_top_k import top_k
from fairseq_control.engines.transformers_layers.model import HfModel, load_base
from fairseq_control.search.beam import Backend, Batch, Decoder, Hypotheses, Step, TopK
from fairseq_control.search.options import Bounds, SearchOptions, Stops
from fairseq_control.store.hub import Files
from fairseq_control.store.hub_tokenizer import Tokenizer
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_weights import read_weights

SCORED_LOGITS = 2**24  # at a time, which bounds memory


class HfBackend(Backend):
    def __init__(self, model: HfModel, exact: bool, workers: int) -> None:
        self.model, self.max_source, self.max_target = model, model.max_source, model.max_target
        is_gpu = model.base.device.type == "cuda"
        self.batch_size, self.workers = (1024, 1) if is_gpu else (96, workers)
        self._fast, self._lock = model if exact or is_gpu else None, Lock()
        keep_freed_memory()
        if workers != cores():
            torch.set_num_threads(workers)
        self._threads = torch.get_num_threads()

    @classmethod
    def load(cls, stored: StoredModel, device: str, exact: bool, workers: int) -> "HfBackend":
        if stored.config.base is None:
            raise stored.misfit()
        files = Files.pinned(stored.config.base, stored.folder)
        parts = load_base(files), Tokenizer(files), stored.vocabulary, stored.dials
        try:
            with torch.random.fork_rng([]):  # the caller's random numbers stay as they are
                model = HfModel(*parts, stored.config.architecture)
        except (KeyError, TypeError, IndexError) as error:
            raise stored.misfit() from error
        read_weights(model, stored)
        return cls(model.to(device), exact, workers)

    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        return HfBatch(self, sources, is_plain=False)

    def fast_model(self) -> HfModel:
        """Built on demand: neutral output never needs it."""
        with self._lock:
            self._fast = self._fast or self.model
            return self._fast

    def tidy(self, text: str) -> str:
        return self.model.tidy(text)

    @contextmanager
    def in_parallel(self) -> Iterator[None]:
        """Or each worker would start a thread for each core."""
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(self._threads)


class HfBatch(Batch):
    def __init__(self, backend: HfBackend, sources: Sequence[Sequence[int]], is_plain: bool) -> None:
        self.backend, self.sources, self.is_plain, self._controls = backend, sources, is_plain, np.empty(0)

    @property
    def model(self) -> HfModel:
        return self.backend.model if self.is_plain else self.backend.fast_model()

    @torch.inference_mode()
    def _encode(self, controls: np.ndarray) -> None:
        if not np.array_equal(controls, self._controls, equal_nan=True):
            self.states, self.mask = self.model.encode(self.sources, controls)
            self._controls = controls.copy()

    def decoder(self, controls: np.ndarray) -> Decoder:
        self._encode(controls)
        return HfDecoder(self, controls)

    def search(
        self, controls: np.ndarray, options: SearchOptions, stops: Stops, bounds: Bounds | None = None
    ) -> Hypotheses:
        is_plain = _is_neutral(controls) | (options.margin == np.inf)
        if bounds or not is_plain.any():
            return super().search(controls, options, stops, bounds)
        if is_plain.all():
            return HfBatch(self.backend, self.sources, True)._generated(controls, options, stops.always)
        found: dict[int, list] = {}
        for rows in map(np.flatnonzero, (is_plain, ~is_plain)):
            own = self._part(rows).search(controls[rows], options, Stops(*(x[rows] for x in stops)))
            found.update(zip(rows, own, strict=True))
        return [found[row] for row in sorted(found)]

    def _part(self, rows: Iterable[int]) -> "HfBatch":
        return HfBatch(self.backend, [self.sources[row] for row in rows], self.is_plain)

    def _generated(self, controls: np.ndarray, options: SearchOptions, limits: np.ndarray) -> Hypotheses:
        """The library computes a whole batch until its last sentence ends. So runaways get their own."""
        soon = min(int(limits.min()), 2 * max(map(len, self.sources)) + 10)
        targets = self._generate(controls, options, soon)
        if late := [row for row, own in enumerate(targets) if max(map(len, own)) >= soon]:
            again = self._part(late)._generate(controls[late], options, int(limits[late].max()))
            for row, own in zip(late, again, strict=True):
                targets[row] = own
        targets = [
            [[*x[:limit], EOS] for x in own[: options.nbest]]
            for own, limit in zip(targets, limits, strict=True)
        ]
        # The library would keep all log-probabilities of all steps in order to give these few.
        return [
            [
                {"tokens": np.array(x), "score": y.sum() / len(y) ** options.lenpen, "positional_scores": y}
                for x, y in zip(own, log_probs, strict=True)
            ]
            for own, log_probs in zip(targets, self.score(controls, targets), strict=True)
        ]

    @torch.inference_mode()
    def score(self, controls: np.ndarray, targets: Sequence[Sequence[list[int]]]) -> list[list[np.ndarray]]:
        self._encode(controls)
        rows = [row for row, own in enumerate(targets) for _ in own]
        words = [target[:-1] for own in targets for target in own]
        size = max(1, SCORED_LOGITS // (len(self.model.our_ids) * (1 + max(map(len, words), default=0))))
        found: list[list[np.ndarray]] = [[] for _ in targets]
        for start in range(0, len(rows), size):
            own, chosen = rows[start : start + size], words[start : start + size]
            log_probs = self.model.log_probs(self.states[own], self.mask[own], chosen, controls[own]).cpu()
            for row, part in zip(own, log_probs.split([len(x) + 1 for x in chosen]), strict=True):
                found[row].append(part.numpy())
        return found

    @torch.inference_mode()
    def _generate(self, controls: np.ndarray, options: SearchOptions, limit: int) -> list[list[list[int]]]:
        """Each sentence's beam, without EOS. The model's other generation settings hold."""
        self._encode(controls)
        model, settings = self.model, deepcopy(self.model.base.generation_config)
        settings.do_sample, settings.return_dict_in_generate = False, False
        settings.num_beams, settings.num_return_sequences = options.beam, options.beam
        settings.length_penalty = options.lenpen if options.beam > 1 else None
        settings.max_length = len(model.start) + limit + 1
        settings.max_new_tokens = None
        settings.decoder_start_token_id = model.start[0]
        settings.forced_bos_token_id = next(iter(model.frame.before_target), settings.forced_bos_token_id)
        with model.steered(controls):
            ids = model.base.generate(
                encoder_outputs=BaseModelOutput(cast(torch.FloatTensor, self.states)),
                attention_mask=self.mask,
                generation_config=settings,
            )
        outputs = model.our_ids[ids[:, len(model.start) :].cpu().numpy()].tolist()
        beams = chunked((list(takewhile(EOS.__ne__, x)) for x in outputs), options.beam)
        # The library's text leaves unknown characters out, and so must neutral output.
        return [
            [[PAD if word == UNK and is_neutral else word for word in words] for words in beam]
            for beam, is_neutral in zip(beams, _is_neutral(controls), strict=True)
        ]


class HfDecoder(Decoder):
    def __init__(self, batch: HfBatch, controls: np.ndarray) -> None:
        self.batch, self.controls, self.tags = batch, controls, np.empty((len(controls), 0), np.int64)
        self.cache: Any = None

    @torch.inference_mode()
    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        model, moved = self.batch.model, self.batch.model.target_ids.new_tensor
        rows = np.repeat(step.sentences, step.sizes)
        states: Tensor = self.batch.states[rows]
        if self.cache is None:
            words = moved(model.start).expand(len(rows), -1)
        else:
            words = model.target_ids[step.words, None]
            self.cache.reorder_cache(moved(step.parents))
        with model.steered(self.controls[rows]):
            output = model.base(
                encoder_outputs=(states,),
                attention_mask=self.batch.mask[rows],
                decoder_input_ids=words,
                past_key_values=self.cache,
                use_cache=True,
            )
        self.cache = output.past_key_values
        places = torch.stack([moved(asked[:, 0]), model.target_ids[asked[:, 1]]], dim=1)
        found = top_k(output.logits[:, -1], count, places)
        return found._replace(words=model.our_ids[found.words])


def _is_neutral(controls: np.ndarray) -> np.ndarray:
    return np.isnan(controls[:, :, 0]).all(1)
