"""Training through frozen layers in int8."""

import torch
from torch import nn

from fairseq_control.retrofit.int8 import use_int8


def test_outputs_and_gradients_stay_near_float32_in_spite_of_outliers():
    torch.manual_seed(0)
    layer, x = nn.Linear(512, 600).requires_grad_(False), torch.randn(3, 20, 512)
    x[..., 7] *= 50

    def output_and_gradient():
        output = layer(x.requires_grad_())
        return output.detach(), *torch.autograd.grad(output.square().sum(), x)

    expected = output_and_gradient()
    use_int8(layer)
    for found, exact in zip(output_and_gradient(), expected, strict=True):
        assert 0 < (found - exact).norm() < 0.03 * exact.norm()
