"""Answering on ZeroGPU, which lends a Space a GPU for one call at a time, in a forked process.

The Space's own model stays on the CPU. It answers whenever no GPU is to be had, as when a visitor's daily
quota is used up.
"""

from collections.abc import Callable
from functools import cache

import spaces
from gradio.context import LocalContext
from spaces.zero import ZeroGPUException

from ..models.interface import Question, Reply
from ..models.local.model import LocalModel
from ..models.projector_fix import Fix
from .trial import Elsewhere, answer_with

GPU_SECONDS = 30  # To load the model and give one answer. Only the time that is used counts against a quota.


def on_zero_gpu(open_model: Callable[[], LocalModel]) -> Elsewhere:
    """`open_model` is called in the fork, where the GPU is real. ZeroGPU keeps a fork while its GPU stays free."""
    model = cache(lambda: open_model().without_disk_cache())

    @spaces.GPU(duration=GPU_SECONDS)
    def answer_on_gpu(fix: Fix | None, question: Question) -> Reply:
        return answer_with(model(), fix, question)

    def answer(fix: Fix | None, question: Question) -> Reply | None:
        if LocalContext.request.get(None) is None:  # The warm-up has no visitor, and so no quota.
            return None
        try:
            return answer_on_gpu(fix, question)
        except ZeroGPUException:
            return None

    return answer
