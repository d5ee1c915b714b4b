"""Frozen linear layers on the CPU engine's int8 kernels, which train over twice as fast as float32."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from fairseq_control.engines.cpu.conversion import balancing_factors
from fairseq_control.engines.cpu.linear import Linear, packed_bytes

LEAST_WEIGHTS = 512 * 512  # a smaller matrix gains little
MOST_OUTPUTS = 8192  # a wider layer is the output layer, whose small gradients would be rounded to nothing


def use_int8(model: nn.Module) -> None:
    """Makes the large frozen layers multiply in int8, both forwards and backwards."""
    for layer in model.modules():
        if not isinstance(layer, nn.Linear) or layer.weight.requires_grad:
            continue
        if layer.weight.numel() >= LEAST_WEIGHTS and layer.out_features <= MOST_OUTPUTS:
            products = _Product(layer.weight, layer.bias), _Product(layer.weight.T, None)
            layer.forward = partial(_Frozen.apply, *products)  # type: ignore[method-assign]


class _Product:
    """Multiplies by one matrix. It is packed at the first call, whose inputs show where the outliers are."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight = weight.numpy()
        self.bias = np.zeros(len(weight), np.float32) if bias is None else bias.numpy()
        self.layer: Linear | None = None

    def __call__(self, x: Tensor) -> Tensor:
        rows = x.detach().flatten(0, -2).contiguous().numpy()
        if self.layer is None:
            weight = np.ascontiguousarray(self.weight)
            factors = balancing_factors(weight, nn.functional.normalize(torch.from_numpy(rows)).numpy())
            self.layer = Linear(packed_bytes(weight / factors, self.bias) | {"factors": factors})
        return torch.from_numpy(self.layer(rows)).view(*x.shape[:-1], -1)


class _Frozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, product: _Product, transposed: _Product, x: Tensor) -> Tensor:
        context.transposed = transposed
        return product(x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.transposed(*gradients)
