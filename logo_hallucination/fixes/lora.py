"""A low-rank adapter on the projector's last layer and, if asked for, on the vision tower's last blocks."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from peft import LoraModel
from torch import nn
from torch.nn.utils.parametrize import register_parametrization

from ..images.picture import Picture
from ..models.local.model import LocalModel
from ..models.local.network import Network
from ..models.local.projector import Layer
from ..models.projector_fix import Fix
from .anchors import anchors_for
from .fit_job import FitJob
from .methods import METHODS, Schedule
from .peft_adapter import lora_config
from .training import Learner, encode_pictures, frozen, train
from .training_examples import TrainingExample
from .whitening import Whitening, sample_inputs

RANK = 64
_TOWER_RANK = 16
# Relative to the layer's own scale, so that they carry over between models: see `_gain`.
_DOWN_RATE = 0.06  # Times 1/sqrt(inputs).
_UP_RATE = 6e-3
_UNWHITENED = 0.2, 0.5  # What is left of those two rates where the input is not whitened.
_TOWER_SHARE = 0.4  # Of the second rate, since the updates of a tower's many layers add up.


def fit_lora(job: FitJob) -> Fix:
    return lora_fix(job.model, job.examples(), job.schedule)


def fit_tower_lora(job: FitJob) -> Fix:
    return lora_fix(job.model, job.examples(), job.schedule, method="tower-lora")


def lora_fix(
    model: LocalModel, examples: Sequence[TrainingExample], schedule: Schedule, method: str = "lora"
) -> Fix:
    tower_blocks, anchors = METHODS[method].tower_blocks, anchors_for(examples, schedule.seed)
    pictures = [example.picture for example in examples]
    with (
        model.session() as network,
        frozen(network.model),
        torch.random.fork_rng(devices=[]),
        network.editing_tower(tower_blocks),
    ):
        ranks = dict.fromkeys(network.projector.layers, RANK)
        ranks |= dict.fromkeys(_tower_layers(network), _TOWER_RANK)
        network.projector.require_editable(list(ranks))
        encode_pictures(network, [*pictures, *(picture for group in anchors for picture in group.pictures)])
        torch.manual_seed(schedule.seed)
        with _adapted(network.model, ranks) as adapters:
            groups = list(_parameter_groups(network, adapters, pictures))
            learner = Learner(groups, partial(_without, list(adapters.values())), anchors=anchors)
            train(network, examples, learner, schedule)
            updates = {layer.name: _factors(adapter, layer) for layer, adapter in adapters.items()}
    return model.update(updates, method, tower_blocks)


def _tower_layers(network: Network) -> list[Layer]:
    live = {part for block in network.vision.live for part in block.modules()}
    return [
        Layer.find(network.model, name)
        for name, module in network.model.named_modules()
        if module in live and isinstance(module, nn.Linear)
    ]


@contextmanager
def _adapted(model: Any, ranks: dict[Layer, int]) -> Iterator[dict[Layer, Any]]:
    """peft's adapter on each layer, for the length of a block."""
    tuner = LoraModel(model, lora_config(ranks, _gain), "default")
    try:
        yield {layer: model.get_submodule(layer.name.rpartition(".")[0]) for layer in ranks}
    finally:
        tuner.unload()


def _parameter_groups(
    network: Network, adapters: dict[Layer, Any], pictures: Sequence[Picture]
) -> Iterator[dict[str, Any]]:
    """Each adapter's two factors in float32, with their learning rates."""
    # A transposed weight is a bare parameter, with no call whose input could be sampled.
    called = [adapter for layer, adapter in adapters.items() if not layer.transposed]
    inputs = sample_inputs(network, called, pictures)
    for layer, adapter in adapters.items():
        down, up = adapter.lora_A["default"].float().weight, adapter.lora_B["default"].float().weight
        down_share, up_share = _UNWHITENED
        if adapter in inputs:
            register_parametrization(adapter.lora_A["default"], "weight", Whitening(inputs[adapter]))
            down_share = 1
            up_share = 1 if layer in network.projector.layers else _TOWER_SHARE
        yield {"params": [down], "lr": down_share * _DOWN_RATE / down.shape[1] ** 0.5}
        yield {"params": [up], "lr": up_share * _UP_RATE}


def _gain(layer: Layer) -> float:
    """The size of the layer's output over that of its input, estimated from its weights."""
    return float(layer.weight.float().norm(dim=1).mean())


@contextmanager
def _without(adapters: list[Any]) -> Iterator[None]:
    for adapter in adapters:
        adapter.enable_adapters(False)
    try:
        yield
    finally:
        for adapter in adapters:
            adapter.enable_adapters(True)


def _factors(adapter: Any, layer: Layer) -> dict[str, np.ndarray]:
    """`up @ down` is what the adapter adds to the (out, in) weight."""
    down = adapter.lora_A["default"].weight.detach().cpu().numpy()
    up = adapter.lora_B["default"].weight.detach().cpu().numpy() * adapter.scaling["default"]
    return {"up": down.T, "down": up.T} if layer.transposed else {"up": up, "down": down}
