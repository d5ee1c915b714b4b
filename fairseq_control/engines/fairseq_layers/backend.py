"""The search's backend on a fairseq model in torch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from fairseq_control.patches import compat  # noqa: F401

# isort: split
from fairseq.sequence_generator import SequenceGenerator

from data_prep.common.hardware import cores, keep_freed_memory
from data_prep.common.subwords import PAD
from fairseq_control.engines import gpu
from fairseq_control.engines.fairseq_layers.caches import History, SourceCache
from fairseq_control.engines.torch_top_k import top_k
from fairseq_control.models.controlled import ControlledModel, Encoded
from fairseq_control.search.backend import Backend, Batch, padded
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.options import USUAL_LENGTH, SearchOptions, Stops
from fairseq_control.search.steps import Decoder, Step, TopK
from fairseq_control.store.model_folder import StoredModel
from fairseq_control.store.torch_model import torch_model

CPU_BATCH = 400  # hypotheses, few enough for a CPU's cache


def _bytes_per_hypothesis(model: ControlledModel) -> int:
    """Its logits and log-probabilities, and the keys and values of a source and a target of usual length."""
    layers, width = len(getattr(model.decoder, "layers", [0])), model.encoder.embed_tokens.embedding_dim
    return 4 * (2 * len(model.decoder.dictionary) + 4 * layers * width * USUAL_LENGTH)


class TorchBackend(Backend):
    workers = 1  # torch has threads of its own
    memory_errors = (torch.OutOfMemoryError,)

    def __init__(self, model: ControlledModel) -> None:
        self.model, self.device = model, next(model.parameters()).device
        self.max_source, self.max_target = (limit - 1 for limit in model.max_positions())
        self.batch_size = CPU_BATCH
        if self.device.type == "cuda":
            self.batch_size = gpu.batch_size(self.device, _bytes_per_hypothesis(model))
        keep_freed_memory()

    @classmethod
    def load(cls, stored: StoredModel, device: str, exact: bool, threads: int) -> "TorchBackend":
        if threads != cores():
            torch.set_num_threads(threads)
        model = torch_model(stored).to(device)
        return cls(model if exact or device == "cpu" else model.half())

    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        return open_batch(self.model, torch.from_numpy(padded(sources)).to(self.device))


def open_batch(model: ControlledModel, tokens: Tensor) -> Batch:
    return (TorchBatch if model.takes_layouts else PlainBatch)(model, tokens)


class TorchBatch(Batch):
    def __init__(self, model: ControlledModel, tokens: Tensor) -> None:
        self.model, self.tokens = model, tokens
        self._encoded: Encoded | None = None
        self._source: SourceCache | None = None

    @torch.inference_mode()
    def decoder(self, controls: np.ndarray) -> Decoder:
        model, given = self.model, torch.from_numpy(controls).to(self.tokens.device)
        if self._encoded is None or model.slots.source:
            self._encoded = model.encoder.encode(self.tokens, given)
        encoded = model.encoder.steer(self._encoded, given)
        if self._source is None or any(model.slots):
            states, padding = encoded["encoder_out"][0].transpose(0, 1), encoded["encoder_padding_mask"][0]
            self._source = SourceCache.of(model.decoder, states, padding)
        source = self._source.shifted(model.decoder, encoded["shifts"])
        return TorchDecoder(model, controls, source, model.decoder.tag_tokens(encoded["target_tags"]))


class PlainBatch(TorchBatch):
    """Runs fairseq's own search, for a model whose attention takes no layout. It never prunes."""

    def search(self, controls: np.ndarray, options: SearchOptions, stops: Stops) -> Hypotheses:
        dictionary, given = self.model.decoder.dictionary, torch.from_numpy(controls).to(self.tokens.device)
        beam = min(options.beam, (len(dictionary) - 2) // 2)
        plain = SequenceGenerator(
            [self.model], dictionary, beam, max_len_b=int(stops.always.max()), len_penalty=options.lenpen
        )
        inputs = {"src_tokens": self.tokens, "src_lengths": self.tokens.ne(PAD).sum(1), "controls": given}
        return plain({"net_input": inputs})

    @torch.inference_mode()
    def score(self, controls: np.ndarray, targets: Sequence[Sequence[list[int]]]) -> list[list[np.ndarray]]:
        found = []
        for source, given, own in zip(self.tokens, torch.from_numpy(controls), targets, strict=True):
            scores = []
            for target in map(source.new_tensor, own):
                output = self.model(
                    source[None], None, target.roll(1)[None], controls=given[None].to(source.device)
                )
                log_probs = self.model.get_normalized_probs(output, True)[0]
                scores.append(log_probs.gather(1, target[:, None])[:, 0].cpu().numpy())
            found.append(scores)
        return found


class TorchDecoder(Decoder):
    def __init__(
        self, model: ControlledModel, controls: np.ndarray, source: SourceCache, tags: Tensor
    ) -> None:
        self.model, self.controls, self.source, self.tags = model, controls, source, tags.cpu().numpy()
        self.history, self.position, self.held = History(), 0, np.arange(len(tags))

    @torch.inference_mode()
    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        """Indices go to the device first and the best words come back last, so nothing else waits."""

        def moved(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(self.source.allowed.device)

        words, self.history.parents, places = map(moved, (step.words, step.parents, asked))
        grid = tuple(map(moved, step.grid(step.sentences)))
        if len(step.sentences) < len(self.held):
            self.source = self.source.select(moved(np.searchsorted(self.held, step.sentences)))
            self.held = step.sentences
        with self.model.steered(self.controls[np.repeat(step.sentences, step.sizes)]):
            logits = self.model.decoder.step(
                words, self.position, replace(self.source, grid=grid), self.history
            )
        self.position += 1
        return top_k(logits, count, places)
