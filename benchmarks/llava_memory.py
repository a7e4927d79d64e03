"""The memory that training and answering need on a model of LLaVA-1.6 13B's shape, counted without allocating it.

    python benchmarks/llava_memory.py

One image of five tiles, with its three questions, goes through fake tensors. This counts the weights and what
autograd keeps for the backward pass. It leaves out a GPU allocator's overhead and each kernel's scratch space.
The batches that answering would choose follow, for some sizes of card.
"""

import torch
from torch._subclasses import FakeTensorMode
from torch.multiprocessing.reductions import StorageWeakRef
from transformers import DynamicCache, LlamaConfig, LlamaModel

from logo_hallucination.models.interface import MAX_NEW_TOKENS
from logo_hallucination.models.local.hardware import gpu_cache_room, rows_that_fit
from logo_hallucination.models.local.key_values import key_value_tensors

IMAGE_TOKENS, QUESTION_TOKENS, VISION_AND_HEAD = 2928 + 40, 64, 500e6
kept: dict[StorageWeakRef, int] = {}


def keep(tensor: torch.Tensor) -> torch.Tensor:
    kept[StorageWeakRef(tensor.untyped_storage())] = tensor.untyped_storage().nbytes()
    return tensor


config = LlamaConfig(hidden_size=5120, intermediate_size=13824, num_hidden_layers=40, num_attention_heads=40)
with torch.device("meta"):
    model = LlamaModel(config).to(torch.bfloat16).requires_grad_(False)
with FakeTensorMode(allow_non_fake_inputs=True), torch.autograd.graph.saved_tensors_hooks(keep, lambda t: t):
    model.to_empty(device="cpu")
    cache = DynamicCache(config=config)
    outputs = [
        model(
            inputs_embeds=torch.empty(1, length, 5120, dtype=torch.bfloat16, requires_grad=True), cache=cache
        )
        for length in (IMAGE_TOKENS, *[QUESTION_TOKENS] * 3)
    ]
for weight in model.parameters():
    kept.pop(StorageWeakRef(weight.untyped_storage()), None)
weights = 2 * (model.num_parameters() + VISION_AND_HEAD)
print(f"weights {weights / 1e9:.1f} GB, kept for the backward pass {sum(kept.values()) / 1e9:.1f} GB")

a_token = sum(tensor.nbytes for tensor in key_value_tensors(cache)) // cache.get_seq_length()
row = a_token * (IMAGE_TOKENS + QUESTION_TOKENS + MAX_NEW_TOKENS)
print(f"keys and values: {a_token / 1e6:.2f} MB a token")
for card in (40, 48, 80):
    rows = rows_that_fit("cuda", IMAGE_TOKENS, row, gpu_cache_room(card * 2**30, int(weights)))
    one, two = ((weights + copies * rows * row) / 1e9 for copies in (1, 2))
    print(f"{card} GiB card: {rows} images a batch, {one:.0f} GB for one prompt and {two:.0f} GB for several")
