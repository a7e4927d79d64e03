"""Faster arithmetic for bfloat16 on a CPU. The weights and the precision stay as they are."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.activations import GELUTanh
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "cache_sized_blocks"
_BLOCK = 2**18  # Scores computed at once: with their softmax they stay in a core's own cache.
_MAX_PACKED_BYTES = 6 * 2**30  # Packing keeps a second copy of the weights, and training a third.


def blocked_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor | None, **kwargs: Any
) -> tuple[Tensor, None]:
    """Attention as plain matrix products, which use the CPU's bfloat16 units where torch's own kernel does not."""
    batch, heads, queries, width = query.shape
    groups, keys = key.shape[1:3]
    causal = kwargs.get("is_causal")
    causal = getattr(module, "is_causal", True) if causal is None else causal
    mask = attention_mask
    if mask is None and causal and queries > 1:
        mask = torch.ones(1, 1, queries, keys, dtype=torch.bool).tril()
    if mask is not None and (queries * keys > _BLOCK or mask.dtype != torch.bool or mask.shape[1] > 1):
        return sdpa_attention_forward(module, query, key, value, attention_mask, **kwargs)
    scale = kwargs.get("scaling") or width**-0.5
    # Heads that share keys and values become more rows of one product.
    rows = (query * scale).reshape(batch, groups, -1, width)
    if mask is None and rows.shape[2] * keys > _BLOCK:
        step = max(64, _BLOCK * torch.get_num_threads() // keys)
        blocks = [
            (block @ k).softmax(-1) @ v
            for q, k, v in zip(
                rows.flatten(0, 1),
                key.mT.flatten(0, 1).contiguous(),
                value.flatten(0, 1).contiguous(),
                strict=True,
            )
            for block in q.split(step)
        ]
        mixed = torch.cat(blocks)
    else:
        scores = (rows @ key.mT).view(batch, heads, queries, keys)
        if mask is not None:
            scores = scores + torch.where(mask, 0.0, -1e30).to(scores.dtype)
        mixed = scores.softmax(-1).view(batch, groups, -1, keys) @ value
    return mixed.view(batch, heads, queries, -1).transpose(1, 2).contiguous(), None


class _PackedLinear:
    """A frozen linear layer. oneDNN would otherwise rearrange the weight into its own layout on every call."""

    def __init__(self, layer: nn.Linear, gelu: nn.Module | None) -> None:
        """`gelu` is the activation that follows the layer, if this is to do its work too."""
        self.layer, self.gelu = layer, gelu
        self.weight = _pack(layer.weight.data)

    @cached_property
    def transposed(self) -> Tensor:
        """Only training needs it."""
        return _pack(self.layer.weight.data.T.contiguous())


def _packed_linear(linear: _PackedLinear, inputs: Tensor) -> Tensor:
    if not inputs.requires_grad:
        return _product(inputs, linear.weight, linear.layer.bias, linear.gelu is not None)
    outputs = _WithGradient.apply(inputs, linear)
    return linear.gelu(outputs) if linear.gelu else outputs


class _WithGradient(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, linear: _PackedLinear) -> Tensor:
        context.linear = linear
        return _product(inputs, linear.weight, linear.layer.bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _product(gradients[0], context.linear.transposed), None


def _pack(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, 256)


def _product(inputs: Tensor, packed: Tensor, bias: Tensor | None = None, gelu: bool = False) -> Tensor:
    after: tuple[str, list[float], str] = ("gelu", [], "tanh") if gelu else ("none", [], "")
    return torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, *after)


def speed_up(model: Any, editable: list[nn.Module]) -> None:
    """Switch `model` to these kernels. The `editable` modules keep reading their live weights."""
    AttentionInterface.register(ATTENTION, blocked_attention)
    AttentionMaskInterface.register(ATTENTION, sdpa_mask)
    model.set_attn_implementation(ATTENTION)
    if model.get_memory_footprint() > _MAX_PACKED_BYTES:
        return
    live = {part for module in editable for part in module.modules()}
    for parent in [module for module in model.modules() if module not in live]:
        if hasattr(parent, "base_layer") and type(parent).__name__ != "Linear":
            continue  # Such an adapter may swap the weight for the length of a call.
        for name, layer in list(parent.named_children()):
            if type(layer) is not nn.Linear or layer.weight.dtype != torch.bfloat16 or layer in live:
                continue
            activation = getattr(parent, "activation_fn", None)
            gelu = activation if name == "fc1" and isinstance(activation, GELUTanh) else None
            if gelu:  # Done as each block of the product is written, it costs next to nothing.
                parent.activation_fn = nn.Identity()
            vars(layer)["forward"] = partial(_packed_linear, _PackedLinear(layer, gelu))


@contextmanager
def unpacked(modules: Sequence[nn.Module]) -> Iterator[None]:
    """These modules read their live weights for the length of a block, so that they can be edited."""
    with ExitStack() as undo:
        for parent in [part for module in modules for part in module.modules()]:
            for layer in list(parent.children()):
                forward = vars(layer).get("forward")
                if not isinstance(forward, partial) or forward.func is not _packed_linear:
                    continue
                undo.callback(setattr, layer, "forward", vars(layer).pop("forward"))
                if gelu := forward.args[0].gelu:
                    undo.callback(setattr, parent, "activation_fn", parent.activation_fn)
                    parent.activation_fn = gelu
        yield
