"""Any fix as a standard PEFT adapter. A mask is a low-rank update too: it subtracts its own rows."""

from pathlib import Path

import numpy as np
import safetensors.numpy
from peft import LoraConfig

from ..errors import LogoError
from ..models.local.projector import Layer, Projector
from ..models.projector_fix import Fix

ADAPTER_CONFIG = "adapter_config.json"


def write_adapter(projector: Projector, fix: Fix, folder: Path) -> None:
    """`projector` is the base model's, without the fix."""
    arrays, ranks = {}, {}
    layers = projector.edited_by(fix)
    for layer in layers:
        up, down, bias = _update(layer, fix)
        ranks[layer.name.removesuffix(".weight")] = len(down)
        prefix = f"base_model.model.{layer.name.rpartition('.')[0]}"
        arrays[f"{prefix}.lora_A.weight"] = up.T if layer.transposed else down
        arrays[f"{prefix}.lora_B.weight"] = down.T if layer.transposed else up
        if bias is not None:
            arrays[f"{prefix}.lora_B.bias"] = bias
    rank = max(ranks.values())
    lower = {name: own for name, own in ranks.items() if own != rank}
    if not rank:
        raise LogoError(f"This {fix.method} fix changes nothing, so it makes no adapter.")
    config = LoraConfig(
        r=rank,
        lora_alpha=rank,  # A scale of one.
        rank_pattern=lower,
        alpha_pattern=lower,
        lora_bias=bias is not None,
        target_modules=[x.name.removesuffix(".weight") for x in layers if not x.transposed],
        target_parameters=[x.name for x in layers if x.transposed] or None,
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
