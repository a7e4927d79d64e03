"""Greedy decoding: its limit, its two controls, and a loop that drops each row as it finishes."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessorList, StoppingCriteria, StoppingCriteriaList

from ...errors import LogoError
from ..interface import Question, Reply
from .chat import Chat
from .context import Context

REASONING_TOKENS = 4096  # Allowed inside a <think> block, on top of the answer's own limit.
_NO_TEXT = ("NONE", "None", "No")


@dataclass(frozen=True)
class Decoding:
    max_new_tokens: int  # For a question with no limit of its own.
    logit_bias: float = 0.0  # Added to the first token of "NONE", "None" and "No", where an answer starts.


class _AnswerLimit(StoppingCriteria):
    """Stops each row at its own number of tokens into the answer, or where the model's context ends.

    Reasoning has an allowance apart.
    """

    def __init__(
        self, start: int, limits: Sequence[int], rooms: Sequence[int], opened: bool, marks: tuple[int, int]
    ) -> None:
        self.start, self.limits, self.rooms, self.opened, self.marks = start, limits, rooms, opened, marks

    def __call__(self, input_ids: Tensor, scores: Any, **_: Any) -> Any:
        return self.reached(input_ids[:, self.start :], *input_ids.new_tensor([self.limits, self.rooms]))

    def reached(self, new: Tensor, limit: Tensor | int, room: Tensor | int) -> Tensor:
        """For one row of new tokens, or for a batch of them."""
        length = new.shape[-1]
        reasons = (new[..., :1] == self.marks[0]).any(-1) | self.opened
        after_reasoning = ((new == self.marks[1]).cumsum(-1) > 0).sum(-1) - 1
        counted = torch.where(reasons, after_reasoning, length)
        return (counted >= limit) | (length - REASONING_TOKENS >= limit) | (length >= room)


def generate(
    model: Any,
    chat: Chat,
    inputs: dict[str, Any],
    questions: Sequence[Question],
    decoding: Decoding,
    context: Context | None = None,
) -> list[Reply]:
    """The replies to questions with one prompt. A `context` has read the start of `inputs`, and is used up."""
    start = inputs["input_ids"].shape[1]
    ends = end_tokens(model, chat)
    opened = chat.opens_reasoning(questions[0].prompt)
    limits = [question.token_limit or decoding.max_new_tokens for question in questions]
    rooms = _room_to_answer(model, inputs["attention_mask"])
    stop = _AnswerLimit(start, limits, rooms, opened, chat.reasoning_marks)
    reasons = opened or chat.reasoning_marks[0] >= 0
    allowed = [question.allowed_words for question in questions]
    controls = _controls(chat, start, allowed, decoding.logit_bias, ends)
    if context is None:  # The dropping loop checks by itself.
        controls.insert(0, lambda _, scores: _require_numbers(scores, model))
    generated = model.generate(
        **inputs,
        do_sample=False,
        num_beams=1,
        max_new_tokens=min(max(limits) + (REASONING_TOKENS if reasons else 0), max(rooms)),
        eos_token_id=ends,
        pad_token_id=ends[0],
        logits_processor=controls,
        stopping_criteria=StoppingCriteriaList([stop]),
        return_dict_in_generate=False,
        custom_generate=_dropping_loop(context, ends[0]) if context else None,
    )
    replies = []
    for row, limit, room in zip(generated[:, start:].cpu(), limits, rooms, strict=True):
        length = next((index for index, token in enumerate(row.tolist()) if token in ends), len(row))
        cut_off = bool(stop.reached(row[:length], limit, room))
        text = ("<think>" if opened else "") + chat.decode(row[:length].tolist())
        replies.append(Reply(text if text or not cut_off else None, cut_off=cut_off))
    return replies


def no_text_gaps(model: Any, chat: Chat, inputs: dict[str, Any]) -> list[float]:
    """For each row, how far the best token that starts "no text" lies behind the best first token of all."""
    [scores] = model.generate(
        **inputs,
        do_sample=False,
        num_beams=1,
        max_new_tokens=1,
        pad_token_id=end_tokens(model, chat)[0],
        return_dict_in_generate=True,
        output_scores=True,
    ).scores
    return (_require_numbers(scores, model).amax(-1) - scores[:, _no_text_tokens(chat)].amax(-1)).tolist()


def _no_text_tokens(chat: Chat) -> list[int]:
    first = {tokens[0] for word in _NO_TEXT for tokens in chat.spellings(word)}
    return [token for token in first if chat.tokenizer.decode([token]).strip()]


def end_tokens(model: Any, chat: Chat) -> list[int]:
    """The generation config's, then the tokenizer's: a Trainer adds that one, and an adapter's files lose it."""
    own = model.generation_config.eos_token_id
    ends = [*(own if isinstance(own, list) else [own]), chat.tokenizer.eos_token_id]
    return [token for token in dict.fromkeys(ends) if token is not None]


def _room_to_answer(model: Any, attention_mask: Tensor) -> list[int]:
    """How many tokens the model's context leaves after each row's image and prompt."""
    size = getattr(model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
    lengths = attention_mask.sum(1).tolist()
    if max(lengths) >= size:
        raise LogoError(
            f"The image and the prompt take {max(lengths):,} tokens, and the model's context holds {size:,}. "
            "Use a shorter prompt, or leave out --tiling."
        )
    return [size - length for length in lengths]


def _require_numbers(scores: Tensor, model: Any) -> Tensor:
    if scores.amax(-1).isnan().any():
        raise LogoError(f"The model overflows in {model.dtype}. Use --dtype bfloat16 or float32.")
    return scores


def _controls(
    chat: Chat, start: int, allowed: Sequence[tuple[str, ...] | None], bias: float, ends: list[int]
) -> LogitsProcessorList:
    def favour_no_text(ids: Tensor, scores: Tensor) -> Tensor:
        if ids.shape[1] == start:
            scores[:, _no_text_tokens(chat)] += bias
        return scores

    vocabularies = {
        row: [
            *ends,
            *(token for word in (*words, "NONE", ".") for tokens in chat.spellings(word) for token in tokens),
        ]
        for row, words in enumerate(allowed)
        if words is not None
    }

    def keep_to_words(ids: Tensor, scores: Tensor) -> Tensor:
        for row, tokens in vocabularies.items():
            kept = scores[row, tokens]
            scores[row] = -torch.inf
            scores[row, tokens] = kept
        return scores

    return LogitsProcessorList([favour_no_text] * bool(bias) + [keep_to_words] * bool(vocabularies))


def _dropping_loop(context: Context, filler: int) -> Any:
    """A loop for `generate`, which still supplies the model's own logits processors and stopping rules."""

    def loop(
        model: Any, input_ids: Tensor, logits_processor: Any, stopping_criteria: Any, **model_kwargs: Any
    ) -> Tensor:
        rows = len(input_ids)
        active = torch.arange(rows, device=input_ids.device)
        logits = context.advance(input_ids[:, context.attention_mask.shape[1] :])
        while True:
            scores = _require_numbers(logits[:, -1].to(input_ids.device, torch.float32), model)
            if logits_processor:  # Processors know rows by their place in the whole batch.
                whole = scores.new_zeros(rows, scores.shape[1]).index_copy(0, active, scores)
                scores = logits_processor(input_ids, whole)[active]
            tokens = input_ids.new_full((rows,), filler).index_copy(0, active, scores.argmax(-1))
            input_ids = torch.cat([input_ids, tokens[:, None]], dim=1)
            going = torch.nonzero(~stopping_criteria(input_ids, None)[active]).flatten()
            if len(going) == 0:
                return input_ids
            if len(going) < len(active):
                active = active[going]
                context.keep(going)
            logits = context.advance(tokens[active, None])

    return loop
