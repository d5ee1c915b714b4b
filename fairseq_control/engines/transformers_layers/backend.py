"""The backend that runs a Hugging Face model on that library's layers, in float32.

Exact output comes from the library's own search. Everything else, and any search under a budget, is the
shared search stepping through the same layers.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from data_prep.common.errors import InputError
from data_prep.common.hardware import cores, keep_freed_memory
from fairseq_control.engines import gpu
from fairseq_control.engines.torch_top_k import top_k
from fairseq_control.engines.transformers_layers.generation import generate
from fairseq_control.engines.transformers_layers.model import HfModel, decoder_layers, load_base
from fairseq_control.search.backend import PRETRAINED_MARGINS, Backend, Batch
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.options import USUAL_LENGTH, SearchOptions, Stops
from fairseq_control.search.steps import Decoder, Step, TopK
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.tokenizer import Tokenizer
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_weights import read_weights

CPU_BATCH = 96  # hypotheses
SCORED_LOGITS = 2**24  # the most that are computed at a time, which bounds the memory for scoring


class HfBackend(Backend):
    margins = PRETRAINED_MARGINS
    memory_errors = (torch.OutOfMemoryError,)

    def __init__(self, model: HfModel, tidy: Callable[[str], str], exact: bool, threads: int) -> None:
        self.model, self._tidy, self.exact = model, tidy, exact
        self.max_source, self.max_target = model.max_source, model.max_target
        if (device := model.base.device).type == "cuda":
            self.batch_size, self.workers = gpu.batch_size(device, _bytes_per_hypothesis(model)), 1
        else:
            self.batch_size, self.workers = CPU_BATCH, threads
        keep_freed_memory()
        if threads != cores():
            torch.set_num_threads(threads)
        self._threads = torch.get_num_threads()

    @classmethod
    def load(cls, stored: StoredModel, device: str, exact: bool, threads: int) -> "HfBackend":
        if stored.config.base is None:
            raise stored.misfit()
        files = Files.pinned(stored.config.base, stored.folder)
        tokenizer = Tokenizer(files)
        parts = load_base(files), tokenizer, stored.vocabulary, stored.dials
        try:
            with torch.random.fork_rng([]):  # the caller's random numbers stay as they are
                model = HfModel(*parts, stored.config.architecture)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{stored.misfit()}: {error}") from error
        read_weights(model, stored)
        tidy = tokenizer.tidier(stored.vocabulary.target, stored.config.target_lang, exact)
        return cls(model.to(device), tidy, exact, threads)

    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        return HfBatch(self.model, sources, self.exact)

    def tidy(self, text: str) -> str:
        return self._tidy(text)

    @contextmanager
    def in_parallel(self) -> Iterator[None]:
        """Holds torch to one thread while the workers run, so that they do not oversubscribe the cores."""
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(self._threads)


def _bytes_per_hypothesis(model: HfModel) -> int:
    """An estimate for a sentence of usual length: its attention caches and its logits, with their copies."""
    config = model.base.config
    width = config.num_heads * config.d_kv if config.model_type == "t5" else config.d_model
    positions = 3 * USUAL_LENGTH + len(model.frame.before_source)  # the source, and a target twice as long
    keys_and_values = 2 * len(decoder_layers(model.base)) * positions * width
    return torch.float32.itemsize * (2 * keys_and_values + 4 * len(model.our_ids))


class HfBatch(Batch):
    def __init__(self, model: HfModel, sources: Sequence[Sequence[int]], exact: bool) -> None:
        self.model, self.sources, self.exact, self._controls = model, sources, exact, np.empty(0)

    @torch.inference_mode()
    def _encode(self, controls: np.ndarray) -> None:
        """The encoder has low-rank updates too, so it runs again whenever the controls change."""
        if not np.array_equal(controls, self._controls, equal_nan=True):
            self.states, self.mask = self.model.encode(self.sources, controls)
            self._controls = controls.copy()

    def decoder(self, controls: np.ndarray) -> Decoder:
        self._encode(controls)
        return HfDecoder(self, controls)

    def search(self, controls: np.ndarray, options: SearchOptions, stops: Stops) -> Hypotheses:
        if not self.exact:
            return super().search(controls, options, stops)
        targets = generate(self.model, self.sources, controls, options, stops.always)
        # They are scored afresh, because the library would keep every log-probability of every step.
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


class HfDecoder(Decoder):
    def __init__(self, batch: HfBatch, controls: np.ndarray) -> None:
        self.batch, self.controls, self.tags = batch, controls, np.empty((len(controls), 0), np.int64)
        self.cache: Any = None

    @torch.inference_mode()
    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        model, on_device = self.batch.model, self.batch.model.target_ids.new_tensor
        rows = np.repeat(step.sentences, step.sizes)
        states: Tensor = self.batch.states[rows]
        if self.cache is None:
            words = on_device(model.start).expand(len(rows), -1)
        else:
            words = model.target_ids[step.words, None]
            self.cache.reorder_cache(on_device(step.parents))
        with model.steered(self.controls[rows]):
            output = model.base(
                encoder_outputs=(states,),
                attention_mask=self.batch.mask[rows],
                decoder_input_ids=words,
                past_key_values=self.cache,
                use_cache=True,
            )
        self.cache = output.past_key_values
        places = torch.stack([on_device(asked[:, 0]), model.target_ids[asked[:, 1]]], dim=1)
        found = top_k(output.logits[:, -1], count, places)
        return found._replace(words=model.our_ids[found.words])
