"""Gradient descent on the projector through the frozen language model, on cached vision features.

Each image is read once and asked up to three things. Requests for its text are trained towards the label, by
cross-entropy. Any other question is held to the base model's own answer, by KL divergence.
"""

import io
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, kl_div
from torch.nn.utils import parametrize
from torch.nn.utils.rnn import pad_sequence

from ..errors import LogoError
from ..models.local.context import Context
from ..models.local.decoding import end_tokens
from ..models.local.features import Features
from ..models.local.hardware import Batcher
from ..models.local.network import Network
from ..progress import track
from ..scoring.prompts import PROMPTS
from ..storage import write_file
from .methods import Schedule
from .training_examples import TrainingExample
from .wordings import ABOUT_ANYTHING, ABOUT_LOGOS, READING

logger = logging.getLogger(__name__)

_REPLY_TOKENS = 16
_LURE_MARGIN = 2.0  # In logits.
_HELD_EVERY = 4  # Rows. The base model's pass is dear.
_HELD_TOKENS = 3  # Of the base model's answer to the second question.
_BATCH_TOKENS = 4096  # Image tokens whose activations are kept at once: one image for LLaVA-1.6.


@dataclass(frozen=True)
class TrainingRow:
    example: TrainingExample
    whole: str  # A request for the text, trained on the reply.
    start: str | None  # Another, trained on the reply's first token alone: the choice between text and none.
    held: str | None


@dataclass(frozen=True)
class Learner:
    """What is being trained."""

    groups: list[dict[str, Any]]  # For the optimiser: parameters and their learning rates.
    switched_off: Callable[[], AbstractContextManager[Any]]  # Inside it, the model is the base model.
    before_step: Callable[[float], None] = lambda _: None  # Gets the share of training that is done.


def encode_examples(network: Network, examples: Sequence[TrainingExample]) -> None:
    """Fill the feature cache, so that the time left of training is steady."""
    _require_trainable(network)

    def encoded() -> Iterator[Features]:
        for start in range(0, len(examples), 16):
            yield from network.features(
                [example.picture for example in examples[start : start + 16]], PROMPTS["standard"]
            )

    for _ in track(encoded(), len(examples), "Encoding training images"):
        pass


def _require_trainable(network: Network) -> None:
    chat, standard = network.chat, PROMPTS["standard"]
    if chat.wording(standard).head != chat.wording(ABOUT_ANYTHING[0]).head:
        reason = "puts the question before the image"
    elif chat.opens_reasoning(standard):
        reason = "has it reason before it answers"
    else:
        return
    raise LogoError(
        f"This model's chat template {reason}, so lora and learned-mask cannot train it. "
        "Choose --method probe, activation or direction."
    )


@contextmanager
def frozen(model: torch.nn.Module) -> Iterator[None]:
    """No gradients for the model's own weights, and the caller's settings back afterwards."""
    before = {parameter: parameter.requires_grad for parameter in model.parameters()}
    model.requires_grad_(False)
    try:
        yield
    finally:
        for parameter, wanted in before.items():
            parameter.requires_grad_(wanted)


def train(
    network: Network, examples: Sequence[TrainingExample], learner: Learner, schedule: Schedule
) -> None:
    """Train in place. With `schedule.progress_file`, a killed run goes on from its last step to the same result."""
    shuffling = np.random.default_rng(schedule.seed)
    order = np.concatenate([shuffling.permutation(len(examples)) for _ in range(schedule.epochs)])
    batches = np.array_split(order, math.ceil(len(order) / schedule.batch))
    optimiser = torch.optim.Adam([dict(group) for group in learner.groups], betas=(0.9, 0.99))
    parameters = [parameter for group in learner.groups for parameter in group["params"]]
    length = network.features([examples[0].picture], PROMPTS["standard"])[0].length
    batcher = Batcher(max(1, _BATCH_TOKENS // length))
    first = _resume(schedule.progress_file, parameters, optimiser)
    for step in track(range(first, len(batches)), len(batches) - first, "Training steps"):
        done = step / len(batches)
        learner.before_step(done)
        for group, initial in zip(optimiser.param_groups, learner.groups, strict=True):
            group["lr"] = initial["lr"] * min((step + 1) / (len(batches) // 20 + 1), 1 - done)
        rows = _with_prompts(
            [examples[index] for index in batches[step]], np.random.default_rng([schedule.seed, step])
        )

        def gradients(some: Sequence[TrainingRow], size: int = len(rows)) -> tuple[Tensor, ...]:
            reading, holding = _losses(network, learner, some)
            logger.debug("reading %.3f holding %.4f", reading.item() / len(some), holding.item() / len(some))
            loss = (reading + schedule.hold * holding) / size
            return torch.autograd.grad(loss, parameters, materialize_grads=True)  # A block may go unread.

        for parameter, *parts in zip(parameters, *batcher.run(rows, gradients), strict=True):
            parameter.grad = torch.stack(parts).sum(0)
        if not torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
            raise LogoError(f"Training overflows in {network.model.dtype}. Use --dtype bfloat16 or float32.")
        optimiser.step()
        if schedule.progress_file:
            state = io.BytesIO()
            torch.save(
                (step + 1, [parameter.data for parameter in parameters], optimiser.state_dict()), state
            )
            write_file(schedule.progress_file, state.getvalue())


def _resume(file: Path | None, parameters: list[Tensor], optimiser: torch.optim.Optimizer) -> int:
    if file is None or not file.exists():
        return 0
    step, values, state = torch.load(file, weights_only=True)
    optimiser.load_state_dict(state)
    for parameter, value in zip(parameters, values, strict=True):
        parameter.data.copy_(value)
    return step


def _with_prompts(batch: Sequence[TrainingExample], random: np.random.Generator) -> list[TrainingRow]:
    """A batch shares its wordings, which spares padding."""
    whole, start = random.choice(READING, 2).tolist()
    rows = []
    for index, example in enumerate(batch):
        is_close_call = len(example.text) <= 2  # A symbol or a monogram. The others need little practice.
        questions = ABOUT_LOGOS * 2 * example.is_logo + ABOUT_ANYTHING
        held = None if index % _HELD_EVERY else str(random.choice(questions))
        rows.append(TrainingRow(example, whole, start if is_close_call or index == 1 else None, held))
    return rows


def _losses(network: Network, learner: Learner, rows: Sequence[TrainingRow]) -> tuple[Tensor, Tensor]:
    """The rows' summed cross-entropy on reading, and their summed KL divergence on the held questions."""
    features = network.features([row.example.picture for row in rows], PROMPTS["standard"])
    questions = {
        index: list(network.chat.wording(row.held).tail) for index, row in enumerate(rows) if row.held
    }
    if questions:  # Before the pass with gradients, so that the two are never in memory together.
        with torch.no_grad(), learner.switched_off():
            unfixed = network.read_images([features[index] for index in questions])
            expected = _base_answers(unfixed, list(questions.values()))

    with parametrize.cached():  # A parametrised weight is worked out once, and not for each image.
        context = network.read_images(features)
    reading = _reading_loss(network, context, [(row.whole, row.example) for row in rows], _REPLY_TOKENS)
    starts = {index: (row.start, row.example) for index, row in enumerate(rows) if row.start}
    if starts:
        reading += _reading_loss(network, _rows_of(context, starts), list(starts.values()), 1)
    if not questions:
        return reading, torch.zeros_like(reading)
    return reading, _holding_loss(network, _rows_of(context, questions), list(questions.values()), expected)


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


def _reading_loss(
    network: Network, context: Context, asked: list[tuple[str, TrainingExample]], tokens: int
) -> Tensor:
    """Cross-entropy on the first `tokens` of the right reply to each prompt.

    Where a lure parts from the right reply, its token gets a head start, so the right one must win clearly.
    """
    chat, end = network.chat, network.chat.turn_end(end_tokens(network.model, network.chat))

    def reply(prompt: str, text: str) -> list[int]:
        said = text or ("NONE" if "NONE" in prompt else "None")
        return [*chat.reply_tokens(prompt, f"{said}."), end][:tokens]

    replies = [reply(prompt, example.text) for prompt, example in asked]
    rows = [[*chat.wording(prompt).tail, *own[:-1]] for (prompt, _), own in zip(asked, replies, strict=True)]
    targets = _right_aligned(replies, -100, network.model.device)
    logits = _read(context, rows, targets.shape[1])[1].float()
    head_start = torch.zeros_like(logits)
    for row, ((prompt, example), own) in enumerate(zip(asked, replies, strict=True)):
        for lure in example.lures:
            for place, (right, wrong) in enumerate(zip(own, reply(prompt, lure), strict=False)):
                if right != wrong:
                    head_start[row, place - len(own), wrong] = _LURE_MARGIN
                    break
    scores = (logits + head_start).flatten(0, 1)
    return cross_entropy(scores, targets.flatten().to(logits.device), reduction="sum")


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
    tensors = [torch.tensor(row, device=device) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=padding, padding_side="left")
