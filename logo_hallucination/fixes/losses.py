"""What training asks of a fix.

It must read: a request for the text is answered with the label. Any other question must get the base model's
own answer. And the visual tokens of pictures that need no fixing must stay where they are.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import kl_div, softplus
from torch.nn.utils import parametrize
from torch.nn.utils.rnn import pad_sequence

from ..images.picture import Picture
from ..models.local.context import Context
from ..models.local.decoding import end_tokens
from ..models.local.network import Network
from ..scoring.prompts import PROMPTS
from .training_examples import TrainingExample
from .wordings import ABOUT_ANYTHING, ABOUT_LOGOS, READING

SwitchedOff = Callable[[], AbstractContextManager[Any]]  # Inside it, the model is the base model.

_STANDARD = PROMPTS["standard"]
_REPLY_TOKENS = 16
_LURE_MARGIN = 1.0  # In logits.
# Where text is hard to read, its chance is spread over many readings, and greedy decoding takes the one "None".
_DENIAL_MARGIN = 2.0
_HELD_EVERY = 4  # Rows. The base model's pass is dear.
_HELD_TOKENS = 3  # Of the base model's answer to the held question.


@dataclass(frozen=True)
class TrainingRow:
    """An example, with what it is asked besides the standard prompt."""

    example: TrainingExample
    reworded: tuple[str, ...]  # Other requests for the text.
    held: str | None  # A question about something else.


def with_prompts(batch: Sequence[TrainingExample], random: Generator) -> list[TrainingRow]:
    """A batch shares its wordings, which spares padding."""
    wordings = tuple(random.choice(READING, 2, replace=False).tolist())
    rows = []
    for index, example in enumerate(batch):
        if not example.text:
            reworded = wordings
        elif len(example.text) <= 2 or index == 1:  # Longer text is seldom denied, and needs little practice.
            reworded = wordings[:1]
        else:
            reworded = ()
        questions = ABOUT_LOGOS * 2 * example.is_logo + ABOUT_ANYTHING
        held = None if index % _HELD_EVERY else str(random.choice(questions))
        rows.append(TrainingRow(example, reworded, held))
    return rows


def answer_losses(network: Network, off: SwitchedOff, rows: Sequence[TrainingRow]) -> tuple[Tensor, Tensor]:
    """The rows' summed cross-entropy on reading, and their summed KL divergence on the held questions."""
    features = network.features([row.example.picture for row in rows], _STANDARD)
    questions = {
        index: list(network.chat.wording(row.held).tail) for index, row in enumerate(rows) if row.held
    }
    if questions:  # Before the pass with gradients, so that the two are never in memory together.
        with torch.no_grad(), off():
            unfixed = network.read_images([features[index] for index in questions])
            expected = _base_answers(unfixed, list(questions.values()))

    with parametrize.cached():  # A parametrised weight is worked out once, and not for each image.
        context = network.read_images(features)
    reading = _reading_loss(network, context, [row.example for row in rows])
    if reworded := [(index, prompt) for index, row in enumerate(rows) for prompt in row.reworded]:
        asked = [(prompt, bool(rows[index].example.text)) for index, prompt in reworded]
        reading += _reworded_loss(network, _rows_of(context, (index for index, _ in reworded)), asked)
    if not questions:
        return reading, torch.zeros_like(reading)
    return reading, _holding_loss(network, _rows_of(context, questions), list(questions.values()), expected)


def drift(network: Network, off: SwitchedOff, pictures: Sequence[Picture]) -> Tensor:
    """How far the fix moves each picture's visual tokens, over their length: the sum of the squares."""
    features = network.features(pictures, _STANDARD)
    with torch.no_grad(), off():
        before = _tensors(network.vision.project(features).values())
    with parametrize.cached():
        after = _tensors(network.vision.project(features).values())
    moved = [
        (new.float() - old.float()).square().sum() / old.float().square().sum()
        for old, new in zip(before, after, strict=True)
    ]
    return torch.stack(moved).mean() * len(pictures)


def _tensors(parts: Iterable[Any]) -> list[Tensor]:
    """All that is in nested lists: Qwen3-VL gives its language model tokens at several layers."""
    return [tensor for part in parts for tensor in ([part] if isinstance(part, Tensor) else _tensors(part))]


def _reading_loss(network: Network, context: Context, examples: Sequence[TrainingExample]) -> Tensor:
    """Under the standard prompt, the reply is the text and no more.

    Where a lure or a denial parts from the right reply, it gets a head start, so the right one must win clearly.
    """
    chat, closings = network.chat, _closings(network)
    none = chat.reply_tokens(_STANDARD, "NONE")
    replies = [chat.reply_tokens(_STANDARD, example.text) if example.text else none for example in examples]
    rows = [[*chat.wording(_STANDARD).tail, *reply[:_REPLY_TOKENS]] for reply in replies]
    logits = _read(context, rows, min(max(map(len, replies)), _REPLY_TOKENS) + 1)[1].float()
    loss = logits.new_zeros(())
    for scores, reply, example in zip(logits, replies, examples, strict=True):
        accepted = [*([token] for token in reply), closings][: _REPLY_TOKENS + 1]
        scores = scores[-len(accepted) :]
        lures = [chat.reply_tokens(_STANDARD, lure) for lure in example.lures]
        head_starts = torch.zeros_like(scores)
        for margin, rivals in ((_LURE_MARGIN, lures), (_DENIAL_MARGIN, [none])):
            for place, token in _partings(reply[: len(scores)], rivals):
                head_starts[place, token] += margin
        loss = loss + _cross_entropy(scores + head_starts, accepted)
    return loss


def _reworded_loss(network: Network, context: Context, asked: list[tuple[str, bool]]) -> Tensor:
    """For each prompt, and whether its picture has text: the reply is "None" only where it has none.

    How the model words an answer about real text is left to it. To train that too would take a larger update.
    """
    chat, closings = network.chat, _closings(network)
    none_after = {prompt: chat.reply_tokens(prompt, "None") for prompt in dict(asked)}
    nones = [none_after[prompt] for prompt, _ in asked]
    rows = [[*chat.wording(prompt).tail, *none] for (prompt, _), none in zip(asked, nones, strict=True)]
    logits = _read(context, rows, max(map(len, nones)) + 1)[1].float()
    loss = logits.new_zeros(())
    for scores, none, (_, has_text) in zip(logits, nones, asked, strict=True):
        scores = scores[-len(none) - 1 :]
        denial = _cross_entropy(scores, [[token] for token in none])
        if has_text:
            log_odds = -denial - torch.log(-torch.expm1(-denial) + 1e-6)  # log(p / (1 - p))
            loss = loss + softplus(log_odds + _DENIAL_MARGIN)
        else:
            loss = loss + denial + _cross_entropy(scores[-1:], [closings])
    return loss


def _closings(network: Network) -> list[int]:
    """The end of the turn, and a full stop."""
    end = network.chat.turn_end(end_tokens(network.model, network.chat))
    return [end, network.chat.reply_tokens(_STANDARD, "None.")[-1]]


def _cross_entropy(scores: Tensor, accepted: list[list[int]]) -> Tensor:
    """`scores` is (places, vocabulary), and each of the first places has its tokens that are right."""
    tokens = _right_aligned(accepted, -1, scores.device)
    chances = scores.log_softmax(-1).gather(1, tokens.clamp(min=0))
    return -chances.masked_fill(tokens < 0, -torch.inf).logsumexp(1).sum()


def _partings(reply: list[int], rivals: list[list[int]]) -> set[tuple[int, int]]:
    """The place at which each rival first differs from this reply, and its token there."""
    partings = set()
    for rival in rivals:
        for place, (right, wrong) in enumerate(zip(reply, rival, strict=False)):
            if right != wrong:
                partings.add((place, wrong))
                break
    return partings


def _rows_of(context: Context, indices: Iterable[int]) -> Context:
    return context.select(torch.tensor(list(indices), device=context.attention_mask.device))


def _holding_loss(network: Network, context: Context, questions: list[list[int]], expected: Tensor) -> Tensor:
    """KL divergence from the base model's log-probabilities (rows, tokens, vocabulary), along its own answers."""
    answers = expected.argmax(-1)  # (rows, tokens)
    asked = [question + answer[:-1] for question, answer in zip(questions, answers.tolist(), strict=True)]
    _, logits = _read(context, asked, _HELD_TOKENS)
    divergence = kl_div(logits.float().log_softmax(-1), expected, log_target=True, reduction="none").sum(-1)
    ends = torch.isin(answers, answers.new_tensor(end_tokens(network.model, network.chat))).long()
    ends_before = ends.cumsum(1) - ends
    return divergence[ends_before == 0].sum()  # Up to and with the end of each answer.


def _base_answers(context: Context, tails: list[list[int]]) -> Tensor:
    """The log-probabilities along the first tokens of each greedy answer: (rows, tokens, vocabulary)."""
    context, logits = _read(context, tails, 1)
    steps = [logits]
    for _ in range(_HELD_TOKENS - 1):
        context, logits = context.read(logits.argmax(-1).to(context.attention_mask.device))
        steps.append(logits)
    return torch.cat(steps, dim=1).float().log_softmax(-1)


def _read(context: Context, rows: list[list[int]], keep: int) -> tuple[Context, Tensor]:
    ids = _right_aligned(rows, -1, context.attention_mask.device)
    # Given a slice and a frozen weight, torch would copy the whole vocabulary matrix for each row.
    with context.model.get_output_embeddings().register_forward_pre_hook(
        lambda _, args: args[0].contiguous()
    ):
        return context.read(ids.clamp(min=0), keep, real=(ids >= 0).long())


def _right_aligned(rows: list[list[int]], padding: int, device: torch.device) -> Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=padding, padding_side="left").to(device)
