"""Gradient descent on the projector through the frozen language model, on cached vision features."""

import io
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..errors import LogoError
from ..images.picture import Picture
from ..models.local.features import Features
from ..models.local.hardware import Batcher
from ..models.local.network import Network
from ..progress import track
from ..scoring.prompts import PROMPTS
from ..storage import write_file
from .anchors import Anchors
from .losses import SwitchedOff, TrainingRow, answer_losses, drift, with_prompts
from .methods import Schedule
from .training_examples import TrainingExample
from .wordings import ABOUT_ANYTHING

logger = logging.getLogger(__name__)

_BATCH_TOKENS = 4096  # Image tokens whose activations are kept at once: one image for LLaVA-1.6.

Gradients = tuple[Tensor, ...]  # One for each parameter.


@dataclass(frozen=True)
class Learner:
    """What is being trained."""

    groups: list[dict[str, Any]]  # For the optimiser: parameters and their learning rates.
    switched_off: SwitchedOff
    before_step: Callable[[float], None] = lambda _: None  # Gets the share of training that is done.
    anchors: Sequence[Anchors] = ()

    @property
    def parameters(self) -> list[Tensor]:
        return [parameter for group in self.groups for parameter in group["params"]]


def encode_pictures(network: Network, pictures: Sequence[Picture]) -> None:
    """Fill the feature cache, so that the time left of training is steady."""
    _require_trainable(network)
    distinct = list(dict.fromkeys(pictures))

    def encoded() -> Iterator[Features]:
        for start in range(0, len(distinct), 16):
            yield from network.features(distinct[start : start + 16], PROMPTS["standard"])

    for _ in track(encoded(), len(distinct), "Encoding training images"):
        pass


def _require_trainable(network: Network) -> None:
    chat, standard = network.chat, PROMPTS["standard"]
    if chat.wording(standard).head != chat.wording(ABOUT_ANYTHING[0]).head:
        reason = "puts the question before the image"
    elif chat.opens_reasoning(standard):
        reason = "has it reason before it answers"
    else:
        return
    raise LogoError(
        f"This model's chat template {reason}, so lora and learned-mask cannot train it. "
        "Choose --method probe, activation or direction."
    )


@contextmanager
def frozen(model: torch.nn.Module) -> Iterator[None]:
    """No gradients for the model's own weights, and the caller's settings back afterwards."""
    before = {parameter: parameter.requires_grad for parameter in model.parameters()}
    model.requires_grad_(False)
    try:
        yield
    finally:
        for parameter, wanted in before.items():
            parameter.requires_grad_(wanted)


def train(
    network: Network, examples: Sequence[TrainingExample], learner: Learner, schedule: Schedule
) -> None:
    """Train in place. With `schedule.progress_file`, a killed run goes on from its last step to the same result."""
    shuffling = np.random.default_rng(schedule.seed)
    order = np.concatenate([shuffling.permutation(len(examples)) for _ in range(schedule.epochs)])
    batches = np.array_split(order, math.ceil(len(order) / schedule.batch))
    optimiser = torch.optim.Adam([dict(group) for group in learner.groups], betas=(0.9, 0.99))
    parameters = learner.parameters
    length = network.features([examples[0].picture], PROMPTS["standard"])[0].length
    batcher = Batcher(max(1, _BATCH_TOKENS // length))
    first = _resume(schedule.progress_file, parameters, optimiser)
    for step in track(range(first, len(batches)), len(batches) - first, "Training steps"):
        done = step / len(batches)
        learner.before_step(done)
        for group, initial in zip(optimiser.param_groups, learner.groups, strict=True):
            group["lr"] = initial["lr"] * min((step + 1) / (len(batches) // 20 + 1), 1 - done)
        random = np.random.default_rng([schedule.seed, step])
        rows = with_prompts([examples[index] for index in batches[step].tolist()], random)
        gradients = [
            *batcher.run(rows, partial(_answer_gradients, network, learner, schedule.hold, len(rows))),
            *_anchor_gradients(network, learner, batcher, schedule.anchors, random),
        ]
        for parameter, *parts in zip(parameters, *gradients, strict=True):
            parameter.grad = torch.stack(parts).sum(0)
        if not torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
            raise LogoError(f"Training overflows in {network.model.dtype}. Use --dtype bfloat16 or float32.")
        optimiser.step()
        if schedule.progress_file:
            state = io.BytesIO()
            torch.save(
                (step + 1, [parameter.data for parameter in parameters], optimiser.state_dict()), state
            )
            write_file(schedule.progress_file, state.getvalue())


def _answer_gradients(
    network: Network, learner: Learner, hold: float, batch_size: int, rows: Sequence[TrainingRow]
) -> Gradients:
    reading, holding = answer_losses(network, learner.switched_off, rows)
    logger.debug("reading %.3f holding %.4f", reading.item() / len(rows), holding.item() / len(rows))
    return _gradients((reading + hold * holding) / batch_size, learner)


def _anchor_gradients(
    network: Network, learner: Learner, batcher: Batcher, count: int, random: Generator
) -> Iterator[Gradients]:
    def gradients(weight: float, pictures: Sequence[Picture]) -> Gradients:
        return _gradients(weight * drift(network, learner.switched_off, pictures) / count, learner)

    for group in learner.anchors:
        chosen = random.integers(len(group.pictures), size=count)
        yield from batcher.run([group.pictures[index] for index in chosen], partial(gradients, group.weight))


def _gradients(loss: Tensor, learner: Learner) -> Gradients:
    return torch.autograd.grad(loss, learner.parameters, materialize_grads=True)  # A block may go unread.


def _resume(file: Path | None, parameters: list[Tensor], optimiser: torch.optim.Optimizer) -> int:
    if file is None or not file.exists():
        return 0
    step, values, state = torch.load(file, weights_only=True)
    optimiser.load_state_dict(state)
    for parameter, value in zip(parameters, values, strict=True):
        parameter.data.copy_(value)
    return step
