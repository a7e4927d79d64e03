"""A loaded model's projector: finding it, making fixes for it, and folding them into its weights."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import LogoError
from ..projector_fix import MERGE_FIRST, Fix
from .families import FAMILIES, Family

_SAMPLES = 16  # Values of each weight that identify a base model.


@dataclass(frozen=True, eq=False)
class Layer:
    """A layer that a fix edits: the last of a projector module, of which Qwen3-VL has several, or a tower's."""

    name: str  # Of the weight.
    model: nn.Module
    module_name: str
    parameter: nn.Parameter
    bias: nn.Parameter | None
    transposed: bool
    adapted: bool  # An adapter adds to its output, past any edit of its weight.

    @classmethod
    def find(cls, model: nn.Module, module: str, weight: str = "weight", transposed: bool = False) -> "Layer":
        name = f"{module}.{weight}"
        owner, _, attribute = name.rpartition(".")
        last: Any = model.get_submodule(owner)
        parameter, bias = cast(nn.Parameter, getattr(last, attribute, None)), getattr(last, "bias", None)
        return cls(name, model, module, parameter, bias, transposed, hasattr(last, "base_layer"))

    @property
    def module(self) -> nn.Module:
        """The whole projector module, whose output is this layer's. Looked up afresh, since peft wraps modules."""
        return self.model.get_submodule(self.module_name)

    @property
    def weight(self) -> Tensor:
        """(out, in), sharing the parameter's memory."""
        return self.parameter.data.T if self.transposed else self.parameter.data


class Projector:
    def __init__(self, model: Any, layer: str | None = None) -> None:
        family = _named_family(model, layer) if layer else FAMILIES.get(model.config.model_type)
        names = _projector_names(model, family)
        if family is None or not names:
            raise LogoError(
                f"The projector of a {model.config.model_type} model is not known. "
                "Name its last linear layer with --projector."
            )
        self.model = model
        self.layers = [Layer.find(model, name, family.weight, family.transposed) for name in names]

    @property
    def width(self) -> int:
        """How many dimensions the language model gets for each visual token."""
        self.require_editable()
        return self.layers[0].weight.shape[0]

    def edited_by(self, fix: Fix | None) -> list[Layer]:
        """The projector's layers, and any of the tower's that the fix has an update for."""
        own = {layer.name for layer in self.layers}
        others = sorted(name for name in (fix.updates if fix else ()) if name not in own)
        return self.layers + [Layer.find(self.model, name.removesuffix(".weight")) for name in others]

    def require_editable(self, layers: Sequence[Layer] = ()) -> None:
        for layer in layers or self.layers:
            if layer.adapted:
                raise LogoError(f"The layer {layer.name} has an adapter on it. {MERGE_FIRST}")
            weight = layer.parameter
            if (
                type(weight) is not nn.Parameter
                or not weight.is_floating_point()
                or weight.element_size() < 2
            ):
                raise LogoError(
                    f"The layer {layer.name} is quantised, so a fix cannot be folded into it. "
                    "Use the unquantised model, or one whose quantisation skips the projector."
                )

    def base_sample(self) -> dict[str, np.ndarray]:
        """Evenly spaced values of every unquantised weight."""
        return {
            name: weight.detach().flatten()[:: -(-weight.numel() // _SAMPLES)].float().cpu().numpy().copy()
            for name, weight in self.model.named_parameters()
            if type(weight) is nn.Parameter and weight.is_floating_point() and weight.element_size() > 1
        }

    def erasing(self, direction: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
        """The rank-one updates that take `direction` out of the output: z - u uᵀ z."""
        unit = (direction / np.linalg.norm(direction)).astype(np.float32)
        updates = {}
        for layer in self.layers:
            updates[layer.name] = {
                "up": -unit[:, None],
                "down": unit[None] @ layer.weight.float().cpu().numpy(),
            }
            if layer.bias is not None:
                updates[layer.name]["bias"] = -unit * (unit @ layer.bias.data.float().cpu().numpy())
        return updates

    def check(self, fix: Fix, base: dict[str, np.ndarray]) -> None:
        """Refuse a fix made for other weights than `base`. Another precision of the same weights passes."""
        self.require_editable()  # Before a quantised layer is taken for another model's.
        shared = base.keys() & fix.base.keys()
        edited = {layer.name for layer in self.layers} | fix.updates.keys()
        if not edited <= shared or not all(
            base[name].shape == fix.base[name].shape
            and np.allclose(base[name], fix.base[name], rtol=2**-7, atol=1e-6)
            for name in shared
        ):
            raise LogoError(
                f"This fix was made for {fix.origin.base_model}, whose weights differ from this model's. "
                "Use it on that model, or fit a new fix. A merged checkpoint holds its fix already."
            )
        self.require_editable(self.edited_by(fix))

    def snapshot(self, fix: Fix | None = None) -> dict[str, Tensor]:
        """Copies of the tensors that a fix edits."""
        return {name: tensor.data.clone() for name, tensor in self.editable(fix).items()}

    def restore(self, snapshot: dict[str, Tensor], fix: Fix | None = None) -> None:
        for name, tensor in self.editable(fix).items():
            tensor.data.copy_(snapshot[name])

    def editable(self, fix: Fix | None = None) -> dict[str, Tensor]:
        biases = {f"{layer.name}.bias": layer.bias for layer in self.layers if layer.bias is not None}
        return {**{layer.name: layer.parameter for layer in self.edited_by(fix)}, **biases}

    def fold(self, fix: Fix) -> None:
        """Edit the weights in place."""
        for layer in self.edited_by(fix):
            arrays = fix.updates.get(layer.name, {})
            update = {part: torch.tensor(array, device=layer.weight.device) for part, array in arrays.items()}
            if update:
                layer.weight.copy_(torch.addmm(layer.weight.float(), update["up"], update["down"]))
            if layer.bias is not None and "bias" in update:
                layer.bias.data.copy_(layer.bias.data.float() + update["bias"])
        for layer in self.layers:
            layer.weight[list(fix.dims)] = 0
            if layer.bias is not None:
                layer.bias.data[list(fix.dims)] = 0

    @contextmanager
    def folded(self, fix: Fix) -> Iterator[None]:
        original = self.snapshot(fix)
        try:
            self.fold(fix)
            yield
        finally:
            self.restore(original, fix)


def has_known_projector(model: Any) -> bool:
    """False for a listed family too, where peft has put a copy of the whole tower in the projector's place."""
    return bool(_projector_names(model, FAMILIES.get(model.config.model_type)))


def _projector_names(model: nn.Module, family: Family | None) -> list[str]:
    return [name for name, _ in model.named_modules() if family and re.fullmatch(family.projector, name)]


def _named_family(model: nn.Module, layer: str) -> Family:
    linear = [name for name, module in model.named_modules() if isinstance(module, nn.Linear)]
    matches = [name for name in linear if f".{name}".endswith(f".{layer}")]
    if len(matches) != 1:
        likely = [name for name in linear if not re.search(r"\.(layers?|blocks)\.\d|lm_head", name)]
        raise LogoError(
            f"--projector {layer} names {len(matches)} linear layers of this model, and must name one. "
            f"Those outside its transformer blocks: {', '.join(likely) or 'none'}."
        )
    return Family(layer, re.escape(matches[0]), "weight")
