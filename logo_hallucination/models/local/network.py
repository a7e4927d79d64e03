"""A loaded model with its processor, answering a batch of questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...errors import LogoError, out_of_memory
from ...images.picture import Picture
from ..interface import NO_PICTURE, Question, Reply
from ..options import ModelOptions
from .chat import WRONG_PROCESSOR, Chat
from .context import Context, stack_heads
from .decoding import Decoding, generate, no_text_gaps
from .families import FAMILIES
from .features import Features, FeatureStore, disk_store
from .hardware import Batcher, cache_room, rows_read_at_once, rows_that_fit
from .kernels import unpacked
from .key_values import key_value_tensors
from .projector import Projector, has_known_projector
from .vision import Vision

_MISFITS = (ValueError, RuntimeError, IndexError, TypeError)  # What inputs of the wrong shape raise.
_MAX_ROWS = 64
_GAP_ROWS = 8  # Nothing is decoded, so a larger batch gains little.
# New pictures in the first batch on a CPU, and in each later one. Each holds up all of its batch's answers
# while it is encoded, but a step of decoding costs little more for many rows than for one.
_FIRST_NEW_PICTURES, _LATER_NEW_PICTURES = 4, 32


class Network:
    def __init__(self, model: Any, processor: Any, options: ModelOptions, call: str | None = None) -> None:
        """`call` is a mark of this call alone, for a model that runs code of the caller's."""
        if model.config.is_encoder_decoder:
            raise LogoError(
                f"A {model.config.model_type} model is an encoder-decoder, which is not supported. "
                "From Python, wrap it in a function."
            )
        self.model, self.processor, self.options, self.call = model, processor, options, call
        family = FAMILIES.get(model.config.model_type)
        closing = getattr(model.config, family.closing_token) if family and family.closing_token else None
        self.chat = Chat(processor, getattr(model.config, "image_token_id", None), options.tiling, closing)
        # Only the listed families are known to be causal and to keep a cache that can be shared.
        self.known_family = has_known_projector(model)
        self.caches_images = self.known_family or bool(options.projector)
        self._visions: dict[int, Vision] = {}
        self._live_blocks = 0
        self.store: FeatureStore = disk_store()
        self.batcher = Batcher(options.batch_size or (_MAX_ROWS if self.known_family else 8))

    @cached_property
    def projector(self) -> Projector:
        return Projector(self.model, self.options.projector)

    @property
    def vision(self) -> Vision:
        count = self._live_blocks
        if count not in self._visions:
            arguments = self.model, self.chat, self.projector, self.known_family, self.call
            self._visions[count] = Vision(*arguments, count)
        return self._visions[count]

    @contextmanager
    def editing_tower(self, blocks: int) -> Iterator[None]:
        """For the length of a block, the tower's last `blocks` may be edited, and nothing of theirs is cached."""
        before, self._live_blocks = self._live_blocks, blocks
        try:
            with unpacked(self.vision.live if blocks else []):
                yield
        finally:
            self._live_blocks = before

    @cached_property
    def base_sample(self) -> dict[str, np.ndarray]:
        return self.projector.base_sample()

    @contextmanager
    def answering(self) -> Iterator[None]:
        """No dropout for the length of a block. Afterwards each module of a caller's model is as it was."""
        modules = list(self.model.modules())
        training = [module for module in modules if module.training]
        # Qwen keeps its last batch's position offsets, and would use them for a training batch of text.
        offsets = {module: module.rope_deltas for module in modules if "rope_deltas" in vars(module)}
        for module in training:
            module.training = False
        try:
            yield
        except _MISFITS as error:
            if not out_of_memory(error):
                self._check_processor()
            raise
        finally:
            for module in training:
                module.training = True
            for module, kept in offsets.items():
                module.rope_deltas = kept

    @torch.no_grad()
    def _check_processor(self) -> None:
        """Blame the processor if the model cannot take even what it makes of a blank image."""
        try:
            self.model(**self.processed([NO_PICTURE], "?"))
        except _MISFITS as error:
            raise LogoError(f"{WRONG_PROCESSOR} The model says: {error}") from error

    def processed(self, pictures: Sequence[Picture], prompt: str) -> dict[str, Tensor]:
        """The arguments that plain transformers would be given, on the model's device."""
        batch = self.chat.encode([picture.image() for picture in pictures], prompt)
        return {
            name: tensor.to(self.model.device, self.model.dtype if tensor.is_floating_point() else None)
            for name, tensor in batch.items()
        }

    def features(self, pictures: Sequence[Picture], prompt: str) -> list[Features]:
        return self.vision.features(pictures, self.chat.wording(prompt), self.store)

    def inputs(self, pictures: Sequence[Picture], prompt: str) -> dict[str, Any]:
        """Arguments for the model's `forward` or `generate`, which then skips the vision tower."""
        if not self.caches_images:
            return self.processed(pictures, prompt)
        features = self.features(pictures, prompt)
        batch = stack_heads(features, self.chat.wording(prompt).tail, self.model.device)
        return {**batch, "mm_encoder_outputs": {"image": self.vision.project(features)}}

    def read_images(self, features: Sequence[Features]) -> Context:
        return Context.read_images(self.model, features, self.vision.project)

    @torch.no_grad()
    def visual_tokens(self, picture: Picture, prompt: str) -> Tensor:
        """(tokens, width), without tile padding or LLaVA's row separators."""
        projected = self.vision.project(self.features([picture], prompt)).pooler_output
        tokens = torch.cat([part.flatten(0, -2) for part in projected])
        if (separator := getattr(self.model.base_model, "image_newline", None)) is not None:
            tokens = tokens[(tokens != separator.to(tokens)).any(-1)]
        return tokens.float().cpu()

    @torch.no_grad()
    def no_text_gaps(self, pictures: Sequence[Picture], prompt: str) -> list[float]:
        def gaps(some: Sequence[Picture]) -> list[float]:
            return no_text_gaps(self.model, self.chat, self.inputs(some, prompt))

        batcher = Batcher(self.options.batch_size or _GAP_ROWS)
        return [gap for batch in batcher.run(pictures, gaps) for gap in batch]

    def next_batch_size(self, questions: Sequence[Question], is_first: bool) -> int:
        """How many of these questions, each about another picture, to answer next."""
        size = self.batcher.size
        if self.options.batch_size or self.model.device.type != "cpu" or not self.caches_images:
            return size
        new = [
            index
            for index, question in enumerate(questions)
            if self.vision.key(question.picture, self.chat.wording(question.prompt)) not in self.store
        ]
        together = rows_read_at_once("cpu", len(self.chat.wording(questions[0].prompt).head))
        most = min(_FIRST_NEW_PICTURES if is_first else _LATER_NEW_PICTURES, together)
        return new[most] if len(new) > most else size

    @torch.no_grad()
    def answer(self, questions: Sequence[Question], decoding: Decoding) -> list[Reply]:
        """Answer a batch, reading each picture once for all the prompts that it comes with."""
        by_head: dict[Any, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, question in enumerate(questions):
            head = self.chat.wording(question.prompt).head if self.known_family else None
            by_head[head][question.prompt].append(index)
        answers: dict[int, Reply] = {}
        for by_prompt in by_head.values():
            answer_some = self._answer_sharing if self.known_family else self._answer_plainly
            answers.update(answer_some(questions, by_prompt, decoding))
        return [answers[index] for index in range(len(questions))]

    def _answer_plainly(
        self, questions: Sequence[Question], by_prompt: dict[str, list[int]], decoding: Decoding
    ) -> Iterator[tuple[int, Reply]]:
        for prompt, indices in by_prompt.items():
            batch = [questions[index] for index in indices]
            inputs = self.inputs([question.picture for question in batch], prompt)
            answers = generate(self.model, self.chat, inputs, batch, decoding)
            yield from zip(indices, answers, strict=True)

    def _answer_sharing(
        self, questions: Sequence[Question], by_prompt: dict[str, list[int]], decoding: Decoding
    ) -> Iterator[tuple[int, Reply]]:
        pictures = list(
            dict.fromkeys(questions[i].picture for indices in by_prompt.values() for i in indices)
        )
        encoded = zip(pictures, self.features(pictures, next(iter(by_prompt))), strict=True)
        for prompt in by_prompt:
            self._require_embeddings(self.chat.wording(prompt).tail)
        longest_prompt = max(len(self.chat.wording(prompt).tail) for prompt in by_prompt)
        longest_answer = max(question.token_limit or decoding.max_new_tokens for question in questions)
        for group in self._within_budget(list(encoded), longest_prompt + longest_answer):
            yield from self._answer_group(group, questions, by_prompt, decoding)

    def _answer_group(
        self,
        group: dict[Picture, Features],
        questions: Sequence[Question],
        by_prompt: dict[str, list[int]],
        decoding: Decoding,
    ) -> Iterator[tuple[int, Reply]]:
        """One copy of the keys and values is alive, and a second while a later prompt still needs the images."""
        features = list(group.values())
        row_of = {picture: row for row, picture in enumerate(group)}
        turns = []
        for prompt, indices in by_prompt.items():
            if asked := [index for index in indices if questions[index].picture in group]:
                turns.append((prompt, asked))
        images = self.read_images(features)
        for turn, (prompt, asked) in enumerate(turns, 1):
            context = images if turn == len(turns) else images.branch()
            rows = [row_of[questions[index].picture] for index in asked]
            if rows != list(range(len(group))):
                context.keep(torch.tensor(rows, device=self.model.device))
            batch = stack_heads(features, self.chat.wording(prompt).tail, self.model.device)
            inputs = {name: batch[name][rows] for name in ("input_ids", "attention_mask")}
            answers = generate(
                self.model, self.chat, inputs, [questions[i] for i in asked], decoding, context
            )
            yield from zip(asked, answers, strict=True)

    def _require_embeddings(self, tokens: Sequence[int]) -> None:
        last = max(tokens, default=0)
        if last >= self.model.config.get_text_config().vocab_size:
            raise LogoError(
                f"The model has no embedding for the tokenizer's {self.chat.tokenizer.decode([last])!r}. If "
                "training added tokens, save the adapter with save_embedding_layers=True. Else check --processor."
            )

    @cached_property
    def _bytes_a_token(self) -> int:
        """Of keys and values. They are measured, since configs describe their layers in many ways."""
        token = torch.zeros(1, 1, dtype=torch.long, device=self.model.device)
        cache = self.model.get_decoder()(input_ids=token, use_cache=True).cache
        return sum(tensor.nbytes for tensor in key_value_tensors(cache))

    def _within_budget(
        self, encoded: list[tuple[Picture, Features]], later_tokens: int
    ) -> Iterator[dict[Picture, Features]]:
        """Groups of images of like length, longest first, so that little goes on padding."""
        room = cache_room(self.model)
        encoded.sort(key=lambda pair: -pair[1].length)
        while encoded:
            length = encoded[0][1].length
            row_bytes = (length + later_tokens) * self._bytes_a_token
            rows = self.options.batch_size or rows_that_fit(self.model.device.type, length, row_bytes, room)
            yield dict(encoded[:rows])
            del encoded[:rows]
