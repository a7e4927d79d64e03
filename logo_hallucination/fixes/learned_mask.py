"""A mask like the paper's, with its dimensions chosen by gradient descent and not by a probe."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import torch
from torch import Tensor

from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from .fit_job import FitJob
from .masks import check_k
from .methods import Schedule
from .probe import PAPER_K
from .training import Learner, encode_pictures, frozen, train
from .training_examples import TrainingExample

_RATE = 0.1
_COLDEST = 0.15


def soft_top_k(scores: Tensor, k: int) -> Tensor:
    """Gates between 0 and 1 that sum to `k`: sigmoid(scores - t), with the threshold t found by bisection."""
    low, high = scores.min().item() - 20, scores.max().item() + 20
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if (scores - middle).sigmoid().sum() > k else (low, middle)
    gates = (scores - low).sigmoid()
    # The threshold moves with the scores: dt = slope · d(scores) / sum(slope), which keeps the sum at k.
    slope = (gates * (1 - gates)).detach()
    shift = slope @ scores / slope.sum().clamp(min=1e-9)
    return (scores - low - (shift - shift.detach())).sigmoid()


class _Gates:
    def __init__(self, width: int, k: int) -> None:
        self.scores = torch.zeros(width, requires_grad=True)
        self.k, self.temperature, self.on = k, 1.0, True

    def __call__(self, module: torch.nn.Module, inputs: object, tokens: Tensor) -> Tensor:
        return (
            tokens * (1 - soft_top_k(self.scores / self.temperature, self.k)).to(tokens)
            if self.on
            else tokens
        )

    def cool(self, done: float) -> None:
        """By the end the gates are nearly 0 or 1, so the hard mask does what the soft one learned."""
        self.temperature = _COLDEST**done

    @contextmanager
    def open(self) -> Iterator[None]:
        self.on = False
        try:
            yield
        finally:
            self.on = True


def fit_learned_mask(job: FitJob) -> Fix:
    return learned_mask(job.model, job.examples(), job.schedule, job.k or PAPER_K)


def learned_mask(model: LocalModel, examples: Sequence[TrainingExample], schedule: Schedule, k: int) -> Fix:
    check_k(model, k)
    gates = _Gates(model.width, k)
    with model.session() as network, frozen(network.model), ExitStack() as hooks:
        encode_pictures(network, [example.picture for example in examples])
        for layer in network.projector.layers:
            hooks.enter_context(layer.module.register_forward_hook(gates))
        train(
            network,
            examples,
            Learner([{"params": [gates.scores], "lr": _RATE}], gates.open, gates.cool),
            schedule,
        )
    return model.mask(gates.scores.topk(k).indices.tolist(), "learned-mask")
