"""A transformers model on this machine, loaded only once a question needs it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from ...errors import LogoError
from ...images.draw_ahead import drawing_ahead
from ...images.picture import Picture
from ...scoring.prompts import PROMPTS
from ..interface import MAX_NEW_TOKENS, Question, Reply
from ..projector_fix import Fix, Origin
from .hardware import autocast_dtype
from .weights import Weights

if TYPE_CHECKING:
    from torch import Tensor

    from .features import FeatureStore
    from .network import Network

_PROMPTS_AT_ONCE = 16  # They are answered in turn, and a judge has another one for each answer.


@dataclass(frozen=True)
class LocalModel:
    """A view on some weights, with or without a fix. Views are cheap, and take turns on the weights."""

    weights: Weights
    fix: Fix | None = None
    logit_bias: float = 0.0
    store: "FeatureStore | None" = None

    @property
    def name(self) -> str:
        return self.weights.name

    @property
    def width(self) -> int:
        self.weights.refresh()
        return self.weights.network.projector.width

    def settings(self) -> dict[str, Any]:
        """`revision` is a commit for a model that was opened by its Hub id, and None for any other."""
        weights, options = self.weights, self.weights.options
        weights.refresh()
        device = weights.device.partition(":")[0]
        autocast = autocast_dtype(device)
        return {
            **weights.identity,
            **({"autocast": autocast} if autocast else {}),
            "dtype": weights.dtype,
            "device": device,
            "tiling": weights.tiling,
            "max_new_tokens": options.max_new_tokens or MAX_NEW_TOKENS,
            **({"fixed_limit": True} if options.max_new_tokens else {}),
            "fix": self.fix.digest if self.fix else None,
            "fix_method": self.fix.method if self.fix else None,
            "logit_bias": self.logit_bias,
            "tuned_on": (self.fix.origin.tuned_on if self.fix else None) or weights.tuned_on,
            "transformers": version("transformers"),
        }

    def with_fix(self, fix: Fix | None) -> "LocalModel":
        return replace(self, fix=fix)

    def with_logit_bias(self, bias: float) -> "LocalModel":
        return replace(self, logit_bias=float(bias))

    def without_disk_cache(self, pictures: int = 32) -> "LocalModel":
        """A view that keeps the features of its last few pictures in memory, and none on disk."""
        from .features import MemoryStore

        return replace(self, store=MemoryStore(pictures))

    @contextmanager
    def session(self) -> Iterator["Network"]:
        """The loaded model as it is now, for this thread alone, with this view's fix in its weights."""
        self.weights.refresh()
        with self._turn() as network:
            yield network

    @contextmanager
    def _turn(self) -> Iterator["Network"]:
        """A session within a call that has refreshed the weights already."""
        with self.weights.turn() as network, network.answering(), ExitStack() as undo:
            if self.store is not None:
                undo.callback(setattr, network, "store", network.store)
                network.store = self.store
            if self.fix:
                network.projector.check(self.fix, network.base_sample)
                undo.enter_context(network.editing_tower(self.fix.origin.tower_blocks))
                undo.enter_context(network.projector.folded(self.fix))
            yield network

    def answer(self, questions: Sequence[Question]) -> Iterator[tuple[int, Reply]]:
        from .decoding import Decoding

        decoding = Decoding(self.weights.options.max_new_tokens or MAX_NEW_TOKENS, self.logit_bias)

        def work(batch: Sequence[list[int]]) -> list[tuple[int, Reply]]:
            indices = [index for group in batch for index in group]
            with self._turn() as network:
                replies = network.answer([questions[index] for index in indices], decoding)
            return list(zip(indices, replies, strict=True))

        self.weights.refresh()
        with drawing_ahead(question.picture for question in questions) as wait_for:
            for waiting in _rounds(questions):
                total = len(waiting)
                while waiting:
                    with self._turn() as network:
                        upcoming = [questions[group[0]] for group in waiting[: network.batcher.size]]
                        size = network.next_batch_size(upcoming, is_first=len(waiting) == total)
                    for question in upcoming[:size]:
                        wait_for(question.picture)
                    for replies in network.batcher.run(waiting[:size], work):
                        yield from replies
                    del waiting[:size]

    def no_text_gaps(self, pictures: Sequence[Picture], prompt: str) -> list[float]:
        """For each picture, how many logits "no text" lacks to start the answer. It is 0 where it does."""
        with self.session() as network:
            return network.no_text_gaps(pictures, prompt)

    def visual_tokens(self, pictures: Iterable[Picture]) -> Iterator["Tensor"]:
        """Each picture's (tokens, width) projector output."""
        self.weights.refresh()
        for picture in pictures:
            with self._turn() as network:
                tokens = network.visual_tokens(picture, PROMPTS["standard"])
            yield tokens

    def mask(self, dims: Iterable[int], method: str = "mask") -> Fix:
        """The fix that zeroes these output dimensions, given most important first."""
        chosen = tuple(int(dim) for dim in dims)
        width = self.width
        if len(set(chosen)) < len(chosen) or not all(0 <= dim < width for dim in chosen):
            raise LogoError(f"A mask needs distinct dimensions from 0 to {width - 1}.")
        return replace(self.update({}, method), dims=chosen)

    def erase(self, direction: np.ndarray, method: str = "direction") -> Fix:
        """The fix that takes one direction out of the projector's output."""
        with self.with_fix(None).session() as network:
            network.projector.require_editable()
            return self.update(network.projector.erasing(np.asarray(direction)), method)

    def update(self, updates: dict[str, dict[str, np.ndarray]], method: str, tower_blocks: int = 0) -> Fix:
        """The fix that adds low-rank `updates` to the projector's last layers and the tower's last blocks."""
        with self.with_fix(None).session() as network:
            network.projector.require_editable()
            origin = Origin(
                format=2 if tower_blocks else 1,
                tower_blocks=tower_blocks,
                method=method,
                base_model=self.name,
                base_revision=self.weights.commit,
                projector=self.weights.options.projector,
            )
            return Fix(origin, network.base_sample, updates=updates)


def _rounds(questions: Sequence[Question]) -> list[list[list[int]]]:
    """The questions' indices in rounds of a few prompts, and within a round by picture."""
    prompts: dict[str, int] = {}
    rounds: dict[int, dict[Picture, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, question in enumerate(questions):
        number = prompts.setdefault(question.prompt, len(prompts))
        rounds[number // _PROMPTS_AT_ONCE][question.picture].append(index)
    return [list(by_picture.values()) for by_picture in rounds.values()]
