"""fairseq's beam search, step for step, without its copying. It gives the same output, ties aside."""

import math
from dataclasses import dataclass

import torch
from fairseq.sequence_generator import SequenceGenerator
from torch import Tensor

from data_prep.errors import InputError
from data_prep.subwords import EOS, PAD
from fairseq_control.decoding.caches import History, SourceCache
from fairseq_control.decoding.controlled import Hypotheses
from fairseq_control.models.controlled import ControlledModel, Encoded

MAX_BEAM = 100
BLOCK = 64


@dataclass(frozen=True)
class SearchOptions:
    """The defaults are fairseq's."""

    beam: int = 5
    lenpen: float = 1.0

    def __post_init__(self) -> None:
        if not (isinstance(self.beam, int) and 1 <= self.beam <= MAX_BEAM):
            raise InputError(f"the beam must be a whole number from 1 to {MAX_BEAM}")
        if not abs(self.lenpen) <= 10:
            raise InputError("the length penalty must be from -10 to 10")


class BeamSearch:
    """Translates one batch, under as many controls as it is called with."""

    def __init__(self, model: ControlledModel, tokens: Tensor, options: SearchOptions) -> None:
        self.model, self.tokens, self.lenpen = model, tokens, options.lenpen
        self.beam = min(options.beam, (len(model.decoder.dictionary) - 2) // 2)
        # fairseq stops at 200, which would cut the translation of a long line.
        self.max_length = min(max(200, 3 * tokens.size(1)), model.max_decoder_positions() - 1)
        self._encoded: Encoded | None = None
        self._source: SourceCache | None = None

    @torch.inference_mode()
    def __call__(self, controls: Tensor) -> Hypotheses:
        model, lengths = self.model, self.tokens.ne(PAD).sum(1)
        if not model.takes_layouts:
            plain = SequenceGenerator(
                [model],
                model.decoder.dictionary,
                self.beam,
                max_len_b=self.max_length,
                len_penalty=self.lenpen,
            )
            return plain(
                {"net_input": {"src_tokens": self.tokens, "src_lengths": lengths, "controls": controls}}
            )
        if self._encoded is None or model.slots.source:
            self._encoded = model.encoder.encode(self.tokens, controls)
        encoded = model.encoder.steer(self._encoded, controls)
        if self._source is None or any(model.slots):
            states, padding = encoded["encoder_out"][0].transpose(0, 1), encoded["encoder_padding_mask"][0]
            self._source = SourceCache.of(model.decoder, states, padding)
        source = self._source.shifted(model.decoder, encoded["shifts"])
        return self._search(source, model.decoder.tag_tokens(encoded["target_tags"]))

    def _search(self, source: SourceCache, tags: Tensor) -> Hypotheses:
        beam, history, forced = self.beam, History(), tags.size(1)
        finished: Hypotheses = [[] for _ in self.tokens]
        sentences = torch.arange(len(self.tokens), device=self.tokens.device)  # those still open
        tokens = self.tokens.new_full((len(sentences), 1), EOS)  # one hypothesis each, then `beam`
        scores = torch.zeros(len(sentences), 1, device=tokens.device)
        history.parents = sentences
        for position, tag in enumerate(tags.unbind(1)):
            self.model.decoder.step(tokens[:, 0], position, source, history)
            tokens = tag[:, None]  # in the place of the start symbol, which no output has
        for step in range(self.max_length + 1):
            logits = self.model.decoder.step(tokens[:, -1], forced + step, source, history)
            log_probs = logits.log_softmax(1, torch.float32)
            log_probs[:, PAD] = -math.inf
            if step == 0:
                log_probs[:, EOS] = -math.inf
            if step == self.max_length:
                log_probs[:, :EOS] = log_probs[:, EOS + 1 :] = -math.inf

            # Twice the beam, so that enough go on if every hypothesis also offers to end.
            scores, parents, words = _best_continuations(log_probs, scores, 2 * beam)
            ends = words == EOS
            ending = (ends[:, :beam] & scores[:, :beam].isfinite()).nonzero(as_tuple=True)
            closed = torch.cat([tokens[parents[ending], 1:], words[ending][:, None]], dim=1).cpu()
            normalised = (scores[ending] / (step + 1) ** self.lenpen).tolist()
            for sentence, output, score in zip(
                sentences[ending[0]].tolist(), closed, normalised, strict=True
            ):
                if len(finished[sentence]) < beam:
                    finished[sentence].append({"tokens": output, "score": score})

            rows = [row for row, sentence in enumerate(sentences.tolist()) if len(finished[sentence]) < beam]
            if not rows:
                break
            going_on = ends.byte().argsort(dim=1, stable=True)[:, :beam]
            scores, parents, words = (x.gather(1, going_on)[rows] for x in (scores, parents, words))
            if len(rows) < len(sentences):
                sentences, source = sentences[rows], source.select(sentences.new_tensor(rows))
            history.parents = parents.flatten()
            tokens = torch.cat([tokens[history.parents], words.view(-1, 1)], dim=1)
        return [sorted(outputs, key=lambda output: -output["score"]) for outputs in finished]


def _best_continuations(log_probs: Tensor, scores: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """For each sentence, best first: new scores, the hypotheses continued, and the words added."""
    sentences, width = scores.shape
    size = log_probs.size(1)
    # topk is slow and amax is fast. The best words lie in the blocks with the best maxima.
    block = math.gcd(size, BLOCK) if size // BLOCK >= count else 1
    blocks = log_probs.view(sentences, -1, block)
    block_scores = scores.repeat_interleave(size // block, dim=1)
    chosen = (blocks.amax(2) + block_scores).topk(count, sorted=False).indices[:, :, None]
    candidates = blocks.take_along_dim(chosen, 1) + block_scores[:, :, None].take_along_dim(chosen, 1)
    best, places = candidates.flatten(1).topk(count)
    flat = chosen[:, :, 0].gather(1, places // block) * block + places % block
    first_hypothesis = torch.arange(sentences, device=flat.device)[:, None] * width
    return best, first_hypothesis + flat // size, flat % size
