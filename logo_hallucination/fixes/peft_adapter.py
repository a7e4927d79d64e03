"""Any fix as a standard PEFT adapter. A mask is a low-rank update too: it subtracts its own rows."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from peft import LoraConfig

from ..errors import LogoError
from ..models.local.projector import Layer, Projector
from ..models.projector_fix import Fix

ADAPTER_CONFIG = "adapter_config.json"


def lora_config(ranks: Mapping[Layer, int], scale: Callable[[Layer], float], **others: Any) -> LoraConfig:
    """An adapter on each layer, whose update is multiplied by its `scale`."""
    names = {layer: layer.name.removesuffix(".weight") for layer in ranks}
    # peft declares an alpha to be an integer, and only divides it by the rank.
    alphas: dict[Layer, Any] = {layer: rank * scale(layer) for layer, rank in ranks.items()}
    first = next(iter(ranks))
    return LoraConfig(
        r=ranks[first],
        lora_alpha=alphas[first],
        rank_pattern={names[layer]: rank for layer, rank in ranks.items() if rank != ranks[first]},
        alpha_pattern={names[layer]: alpha for layer, alpha in alphas.items() if alpha != alphas[first]},
        target_modules=[names[layer] for layer in ranks if not layer.transposed],
        target_parameters=[names[layer] for layer in ranks if layer.transposed] or None,
        **others,
    )


def write_adapter(projector: Projector, fix: Fix, folder: Path) -> None:
    """`projector` is the base model's, without the fix."""
    arrays, ranks = {}, {}
    for layer in projector.edited_by(fix):
        up, down, bias = _update(layer, fix)
        ranks[layer] = len(down)
        prefix = f"base_model.model.{layer.name.rpartition('.')[0]}"
        arrays[f"{prefix}.lora_A.weight"] = up.T if layer.transposed else down
        arrays[f"{prefix}.lora_B.weight"] = down.T if layer.transposed else up
        if bias is not None:
            arrays[f"{prefix}.lora_B.bias"] = bias
    if not any(ranks.values()):
        raise LogoError(f"This {fix.method} fix changes nothing, so it makes no adapter.")
    config = lora_config(
        ranks,
        lambda _: 1,
        lora_bias=bias is not None,
        base_model_name_or_path=fix.origin.base_model,
        revision=fix.origin.base_revision,
        inference_mode=True,
    )
    config.save_pretrained(str(folder))
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    safetensors.numpy.save_file(arrays, folder / "adapter_model.safetensors", {"format": "pt"})


def _update(layer: Layer, fix: Fix) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The fix adds `up @ down` to the (out, in) weight, and the third to the bias."""
    if update := fix.updates.get(layer.name):
        return update["up"], update["down"], update.get("bias")
    dims = list(fix.dims)
    up = np.zeros((layer.weight.shape[0], len(dims)), np.float32)
    up[dims, range(len(dims))] = -1
    down = layer.weight[dims].float().cpu().numpy()
    return up, down, None if layer.bias is None else up @ layer.bias.data[dims].float().cpu().numpy()
