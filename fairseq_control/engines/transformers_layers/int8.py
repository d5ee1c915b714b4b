"""A twin of a Hugging Face model whose linear layers multiply in int8."""

from copy import deepcopy
from functools import partial

import numpy as np
import torch
from onnxruntime import InferenceSession
from torch import Tensor, nn

from fairseq_control.engines.cpu.graph import Graph
from fairseq_control.engines.cpu.products import int8_products
from fairseq_control.engines.transformers_layers.model import HfModel

PROBE_SUBWORDS = 16


def int8_twin(model: HfModel) -> HfModel:
    """It shares the model's tensors. Its logits are shifted, which changes no probability."""
    twin = deepcopy(model, {id(x): x for x in (*model.parameters(), *model.buffers(), model.tidy)})
    output, sizes = twin.base.get_output_embeddings(), _input_sizes(twin)
    for layer in twin.modules():
        if isinstance(layer, nn.Linear):
            session = _session(layer, sizes if layer is output else None)
            layer.forward = partial(_forward, session)  # type: ignore[method-assign]
    return twin


@torch.inference_mode()
def _input_sizes(model: HfModel) -> np.ndarray:
    """Of each input of the output layer. In T5 a few are a hundred times the rest, whatever the text."""
    seen: list[Tensor] = []
    source, target = (x[None, :: 1 + len(x) // PROBE_SUBWORDS] for x in (model.source_ids, model.target_ids))
    with model.base.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: seen.extend(inputs)):
        model.base(input_ids=source, decoder_input_ids=target)
    return seen[0][0].norm(dim=0).numpy()


def _session(layer: nn.Linear, sizes: np.ndarray | None) -> InferenceSession:
    graph, matrix = Graph(), layer.weight.detach().numpy()
    x = graph.input("x")
    if sizes is not None:
        # Inputs and weights share the outliers, and what all words have in common takes no precision.
        matrix = matrix - matrix.mean(0)
        balance = np.sqrt((sizes + 1e-6) / (np.sqrt(np.einsum("oi,oi->i", matrix, matrix)) + 1e-6))
        matrix *= balance
        x = graph("Div", x, balance)
    (y,) = int8_products(graph, x, [matrix], is_signed=True)
    y = y if layer.bias is None else graph("Add", y, layer.bias.detach().numpy())
    return graph.session([y], keeps_memory=False)  # or each layer would hold its largest result


def _forward(session: InferenceSession, x: Tensor) -> Tensor:
    (y,) = session.run(None, {"x": x.flatten(0, -2).numpy()})
    return torch.from_numpy(y).view(*x.shape[:-1], -1)
