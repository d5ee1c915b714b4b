"""A Hugging Face model as a torch module that reads and writes our subword indices, with or without dials."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from data_prep.common.errors import InputError
from data_prep.common.subwords import EOS, PAD, Vocabulary
from fairseq_control.controls.dials import Dials
from fairseq_control.models.low_rank import low_ranks, steered
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.frame import Frame
from fairseq_control.store.hub.tokenizer import Tokenizer
from fairseq_control.store.integrity import check_values

Sentences = Sequence[Sequence[int]]  # without EOS

# The last layer of each attention and feed-forward block: T5's two names, then the BART family's.
UPDATED = re.compile(r".*\.(o|wo|out_proj|fc2)")
LAYER = re.compile(r"(model\.)?(en|de)coder\.(block|layers)\.\d+")
MAX_POSITIONS = 512  # T5's are relative, and it was trained on this many


def load_base(files: Files) -> Any:
    """The pretrained model in float32, frozen."""
    is_safetensors = files.weight_files[0].suffix == ".safetensors"
    with files.reading(), _quiet():
        model, found = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            files.folder,
            dtype=torch.float32,
            trust_remote_code=False,
            weights_only=True,
            use_safetensors=is_safetensors,
            output_loading_info=True,
        )
    if missing := sorted(found["missing_keys"]):  # transformers would fill them at random
        raise InputError(f"the weights of {files.name} lack {missing[0]}")
    modules = dict(model.named_modules())
    for name in sorted(found["unexpected_keys"]):  # transformers would leave them out
        if (layer := LAYER.match(name)) and layer[0] not in modules:
            raise InputError(f"{files.name} has more layers than its settings say: {layer[0]}")
    if files.ties_output:  # transformers 5 would use a stray lm_head.weight instead
        model.get_output_embeddings().weight = model.get_decoder().embed_tokens.weight
    for name, weight in model.named_parameters():
        check_values(name, weight.detach().numpy(), files.name)
    return model.eval().requires_grad_(False)


@contextmanager
def _quiet() -> Iterator[None]:
    """Hides the library's report on loading. It warns of the matters that `load_base` settles."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def updated_layers(base: Any) -> list[nn.Linear]:
    return [x for name, x in base.named_modules() if UPDATED.fullmatch(name)]


def decoder_layers(base: Any) -> nn.ModuleList:
    decoder = base.get_decoder()
    return decoder.block if hasattr(decoder, "block") else decoder.layers


class HfModel(nn.Module):
    source_ids: Tensor  # the model's token id for each of our indices
    target_ids: Tensor

    def __init__(
        self,
        base: Any,
        tokenizer: Tokenizer,
        vocabulary: Vocabulary,
        dials: Dials,
        architecture: dict[str, Any],
    ) -> None:
        super().__init__()
        self.base, self.dials, self.frame = base, dials, Frame(**architecture["frame"])
        self.start = self.frame.decoder_prefix(base.config.to_dict())
        positions = getattr(base.config, "max_position_embeddings", MAX_POSITIONS)
        self.max_source = positions - len(self.frame.before_source + self.frame.after_source)
        self.max_target = positions - len(self.start) - 1
        for name, ids in zip(("source_ids", "target_ids"), tokenizer.numbering(vocabulary), strict=True):
            self.register_buffer(name, torch.from_numpy(ids))
        # The model's special tokens map to padding, which the search and decoding both leave out.
        self.our_ids = np.full(base.get_output_embeddings().out_features, PAD)
        self.our_ids[self.target_ids[EOS:]] = np.arange(EOS, len(self.target_ids))

        if dials.attributes:
            self.updates = nn.ModuleList(low_ranks(updated_layers(base), architecture["rank"], dials, False))
            layers = decoder_layers(base)
            layers[len(layers) - architecture["finetune_layers"] :].requires_grad_(True)

    def steered(self, controls: np.ndarray) -> AbstractContextManager[None]:
        return steered(self.dials, controls, self.base.device) if self.dials.attributes else nullcontext()

    def encode(self, sources: Sentences, controls: np.ndarray) -> tuple[Tensor, Tensor]:
        """The encoder's states, and a mask that is false at padding."""
        before, after = map(self.source_ids.new_tensor, self.frame[:2])
        ids, mask = _padded([torch.cat([before, self.source_ids[list(x)], after]) for x in sources])
        with self.steered(controls):
            output = self.base.get_encoder()(ids.where(mask, self.source_ids[PAD]), attention_mask=mask)
        return output[0], mask

    def forward(self, sources: Sentences, targets: Sentences, controls: np.ndarray) -> Tensor:
        return self.log_probs(*self.encode(sources, controls), targets, controls)

    def log_probs(self, states: Tensor, mask: Tensor, targets: Sentences, controls: np.ndarray) -> Tensor:
        """The log-probabilities of each target's subwords and EOS, concatenated."""
        start = self.target_ids.new_tensor(self.start)
        ids, is_word = _padded([torch.cat([start, self.target_ids[[*x, EOS]]]) for x in targets])
        with self.steered(controls):
            output = self.base(
                encoder_outputs=(states,), attention_mask=mask, decoder_input_ids=ids[:, :-1], use_cache=False
            )
        is_word[:, : len(start)] = False
        losses = nn.functional.cross_entropy(
            output.logits.flatten(0, 1), ids[:, 1:].flatten(), reduction="none"
        )
        return -losses[is_word[:, 1:].flatten()]


def _padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    ids = pad_sequence(rows, batch_first=True, padding_value=-1)
    return ids.clamp(min=0), ids >= 0
