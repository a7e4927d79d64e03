"""Evening out an adapted layer's input, so that training can use its faint directions.

A few directions hold most of the input's variance: its mean, a patch's place, and colour. What tells one
letter from another is far fainter. Plain gradient descent moves along the first kind, and hardly the second.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack

import torch
from torch import Tensor, nn

from ..images.picture import Picture
from ..models.local.network import Network
from ..scoring.prompts import PROMPTS

DIRECTIONS = 256
_PICTURES = 128
_TOKENS = 64  # Sampled from each picture.


class Whitening(nn.Module):
    """Turns a factor that reads whitened inputs into one that reads the inputs themselves."""

    basis: Tensor
    shrink: Tensor

    def __init__(self, inputs: Tensor) -> None:
        """The strongest directions of `inputs` (rows, width) are shrunk to the weakest of them."""
        super().__init__()
        count = max(1, min(DIRECTIONS, min(inputs.shape) // 8))
        _, strengths, basis = torch.svd_lowrank(inputs, count, niter=2)
        strengths = strengths.clamp(min=strengths[0] / 100)  # Plain pictures may span fewer directions.
        self.register_buffer("basis", basis)
        self.register_buffer("shrink", 1 - strengths[-1] / strengths)
        self.scale = float(self._shrunk(inputs).square().mean().rsqrt())

    def forward(self, factor: Tensor) -> Tensor:
        return self.scale * self._shrunk(factor)

    def _shrunk(self, rows: Tensor) -> Tensor:
        return rows - (rows @ self.basis * self.shrink) @ self.basis.T


@torch.no_grad()
def sample_inputs(
    network: Network, layers: Sequence[nn.Module], pictures: Sequence[Picture]
) -> dict[nn.Module, Tensor]:
    """For each layer that is called, (rows, width): some of what it is given for the first of these pictures."""
    if not layers:
        return {}
    samples = defaultdict(list)

    def keep(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        tokens = arguments[0].flatten(0, -2)
        samples[layer].append(tokens[torch.randperm(len(tokens))[:_TOKENS]].float())

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(keep))
        for picture in pictures[:_PICTURES]:
            network.vision.project(network.features([picture], PROMPTS["standard"]))
    return {layer: torch.cat(rows) for layer, rows in samples.items()}
