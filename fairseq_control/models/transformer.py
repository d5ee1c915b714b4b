"""`controlled_transformer` and its architectures."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from fairseq.models import register_model, register_model_architecture
from fairseq.models.transformer import TransformerConfig, TransformerModel, base_architecture
from fairseq.modules import FairseqDropout, MultiheadAttention
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from fairseq_control.models.attention import ControlledAttention
from fairseq_control.models.controlled import ControlledModel, require_task
from fairseq_control.models.dropout import FastDropout
from fairseq_control.models.encoder_decoder import TransformerDecoder, TransformerEncoder
from fairseq_control.models.options import (
    add_control_arguments,
    checked_dials,
    refuse_unsupported,
    set_control_defaults,
    set_defaults,
    stored_architecture,
)
from fairseq_control.models.pretrained import add_pretrained_arguments, adopt_shape, load_and_freeze

# fairseq builds these modules deep inside its layers. We swap in subclasses that add no weights.
UPGRADES = {MultiheadAttention: ControlledAttention, FairseqDropout: FastDropout}

# Options that need padded batches: fairseq's layers would inspect our layouts, or the packed pass lacks them.
NEED_PADDING = (
    "adaptive_softmax_cutoff",
    "base_layers",
    "quant_noise_pq",
    "quant_noise_scalar",
    "scale_heads",
)


@register_model("controlled_transformer")
class ControlledTransformer(ControlledModel, TransformerModel):
    architecture: dict[str, Any]

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        super().add_args(parser)
        add_control_arguments(parser)
        add_pretrained_arguments(parser)

    @classmethod
    def build_model(cls, args: Namespace, task: Any) -> "ControlledTransformer":
        require_task(task)
        pretrained = None
        if getattr(args, "dials", None):  # from a checkpoint, whose weights need no other file
            args.encoder_embed_path = args.decoder_embed_path = None
        else:
            pretrained = adopt_shape(args, task)
            # The dials become an argument, which is how the checkpoint comes to carry them.
            args.dials = checked_dials(args, task.attributes).to_json()
        refuse_unsupported(args)
        if args.share_all_embeddings is None:
            args.share_all_embeddings = task.source_dictionary == task.target_dictionary

        # fairseq's activation checkpointing would lose the gradients of tensors inside a Memory.
        plain = Namespace(**vars(args) | {"checkpoint_activations": False})
        model = super().build_model(plain, task)
        model.architecture = stored_architecture(plain)
        if args.checkpoint_activations:
            for layer in (*model.encoder.layers._modules.values(), *model.decoder.layers._modules.values()):
                layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)
        model.add_control(args)
        for module in model.modules():
            module.__class__ = UPGRADES.get(type(module), type(module))
        for index, layer in enumerate(model.decoder.layers._modules.values()):  # iterating would drop layers
            layer.self_attn.layer_index = layer.encoder_attn.layer_index = index
        if pretrained:
            load_and_freeze(model, pretrained, args.finetune_layers, args.reinit_layers)
        return model

    @classmethod
    def build_encoder(cls, args: Any, src_dict: Any, embed_tokens: Any) -> TransformerEncoder:
        return TransformerEncoder(TransformerConfig.from_namespace(args), src_dict, embed_tokens)

    @classmethod
    def build_decoder(cls, args: Any, tgt_dict: Any, embed_tokens: Any) -> TransformerDecoder:
        return TransformerDecoder(TransformerConfig.from_namespace(args), tgt_dict, embed_tokens)

    @property
    def takes_layouts(self) -> bool:  # type: ignore[override]
        has_projections = self.decoder.project_in_dim is not None or self.decoder.project_out_dim is not None
        return not has_projections and not any(getattr(self.cfg, name, None) for name in NEED_PADDING)

    def outputs(self, variants: Sequence[Tensor], *args: Any, **inputs: Any) -> Iterator[Any]:
        """For a packed batch, an output is each target token's features and the output layer's weight."""
        if "packed" not in inputs:
            yield from super().outputs(variants, *args, **inputs)
            return
        source, memory_side, target = (inputs["packed"][side] for side in ("source", "memory", "target"))
        states = None
        for controls in variants:
            if states is None or self.slots.source:
                states = self.encoder.encode_packed(source, controls)
            memory = self.encoder.steer_packed(states, memory_side, controls)
            features = self.decoder.forward_packed(
                target, self.encoder.target_tags(controls), memory, memory_side
            )
            yield features, self.decoder.output_projection.weight


def _small(args: Namespace) -> None:
    set_defaults(
        args,
        encoder_layers=3,
        decoder_layers=3,
        encoder_embed_dim=256,
        encoder_ffn_embed_dim=1024,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_normalize_before=True,
        decoder_normalize_before=True,
        share_decoder_input_output_embed=True,
        share_all_embeddings=None,  # if the dictionary is joint
    )


@register_model_architecture("controlled_transformer", "additive_transformer")
def additive_transformer(args: Namespace) -> None:
    set_control_defaults(args, "add")
    base_architecture(args)


@register_model_architecture("controlled_transformer", "additive_transformer_small")
def additive_transformer_small(args: Namespace) -> None:
    _small(args)
    additive_transformer(args)


@register_model_architecture("controlled_transformer", "tag_transformer")
def tag_transformer(args: Namespace) -> None:
    set_control_defaults(args, "tag_inv")
    base_architecture(args)


@register_model_architecture("controlled_transformer", "tag_transformer_small")
def tag_transformer_small(args: Namespace) -> None:
    _small(args)
    tag_transformer(args)
