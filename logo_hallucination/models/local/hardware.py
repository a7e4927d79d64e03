"""Choosing a device, a precision that it runs natively, and a batch that fits in it."""

import gc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from ...errors import LogoError, out_of_memory

DTYPES = ("float32", "bfloat16", "float16")
_IMAGE_TOKENS = {"cpu": 6144, "cuda": 32768}  # Read in one batch.
_CPU_CACHE_BYTES = 4 * 10**9  # A CPU kills a process that asks for too much, so stay modest.


def choose_device(requested: str | None) -> str:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    best = accelerator.type if accelerator else "cpu"
    if requested in (None, "auto"):
        return best
    present = ["cpu"]
    if accelerator:
        present += [best, *(f"{best}:{index}" for index in range(torch.accelerator.device_count()))]
    if requested not in present:
        raise LogoError(f"There is no device {requested} here. Choose from: {', '.join(present)}.")
    return requested


def choose_dtype(requested: str | None, device: str) -> str:
    if requested in DTYPES:
        return requested
    if requested not in (None, "auto"):
        raise LogoError(f"There is no precision {requested}. Choose from: {', '.join(DTYPES)}.")
    if device == "cpu":
        return "bfloat16" if cpu_runs_bfloat16() else "float32"
    if device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False):
        return "bfloat16"
    return "float16"


def autocast_dtype(device: str) -> str | None:
    """The precision of the caller's `torch.autocast` block, if there is one."""
    return str(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else None


def cpu_runs_bfloat16() -> bool:
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def cache_room(model: Any) -> int:
    """The bytes that one copy of a batch's keys and values may take."""
    gpus = {weight.device for weight in model.parameters() if weight.is_cuda}
    if not gpus:
        return _CPU_CACHE_BYTES
    # By the cards' size and not by what is free now, so that a run has the same batches each time.
    memory = sum(torch.cuda.get_device_properties(gpu).total_memory for gpu in gpus)
    return gpu_cache_room(memory, model.get_memory_footprint())


def gpu_cache_room(memory: int, weights: int) -> int:
    """Two copies may be alive, and as much again is left for activations."""
    return (memory - weights) // 4


def rows_read_at_once(device: str, image_tokens: int) -> int:
    return max(1, _IMAGE_TOKENS.get(device, _IMAGE_TOKENS["cpu"]) // image_tokens)


def rows_that_fit(device: str, image_tokens: int, row_bytes: int, room: int) -> int:
    return max(1, min(rows_read_at_once(device, image_tokens), room // row_bytes))


class Batcher:
    """Feeds work in batches, and halves their size for good whenever memory runs out."""

    def __init__(self, size: int) -> None:
        self.size = size

    def run[Item, Result](
        self, items: Sequence[Item], work: Callable[[Sequence[Item]], Result]
    ) -> Iterator[Result]:
        start = 0
        while start < len(items):
            batch = items[start : start + self.size]
            try:
                result = work(batch)
            except (RuntimeError, MemoryError) as error:
                if not out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise LogoError(
                        "Memory ran out on a single image. Finished work is kept. "
                        "Free some memory, turn tiling off, or use a smaller model."
                    ) from error
                self.size = len(batch) // 2
            else:
                start += len(batch)
                yield result
                continue
            gc.collect()  # Outside the handler, whose traceback holds the failed batch's tensors.
            torch.cuda.empty_cache()
