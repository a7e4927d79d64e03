"""The arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..models.interface import MAX_NEW_TOKENS
from ..models.options import OPTIONS_OF, ModelKind, ModelOptions
from ..scoring.prompts import PROMPTS
from .help import OUTPUT

RUNS = Path("runs")  # Where a command writes when it is given no --out.

ModelArgument = Annotated[
    str, Argument(metavar="MODEL", help="A Hub id, a folder, openai:NAME or gemini:NAME.")
]
LocalModelArgument = Annotated[str, Argument(metavar="MODEL", help="A Hub id or a folder.")]

LOGOS = "Which logos, and what to ask"
_CLUSTER = "Several machines or GPUs"
_JUDGE = "Unsure claims"


def _option(panel: str, help: str, *names: str, **details: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=panel, **details)


Dataset = Annotated[
    str, _option(LOGOS, "open-logos, a built folder, a Hub id, or a folder of labelled images.")
]
Config = Annotated[str, _option(LOGOS, "The dataset's config, such as brand_traps, hard60 or perturbed.")]
Split = Annotated[str, _option(LOGOS, "train, validation or test.")]
Prompt = Annotated[str, _option(LOGOS, f"{', '.join(PROMPTS)}, or your own text.")]
Limit = Annotated[int | None, _option(LOGOS, "Use a seeded sample of this many logos, across types.", min=1)]
Out = Annotated[Path | None, _option(OUTPUT, "The folder to write.  [default: a folder under runs/]")]
Workers = Annotated[int | None, _option(_CLUSTER, "Run this many replicas of a local model on Ray.", min=1)]
GpusPerWorker = Annotated[
    int, _option(_CLUSTER, "With --workers: the GPUs that each replica is spread over.", min=1)
]
Judge = Annotated[
    str | None,
    _option(_JUDGE, "A model that settles the claims which the rules are unsure of.", metavar="MODEL"),
]
JudgeBaseUrl = Annotated[str | None, _option(_JUDGE, "The address of a server that serves the judge.")]

LOCAL: tuple[ModelKind, ...] = ("Hub model", "model in a folder")
LOCAL_OR_HOSTED: tuple[ModelKind, ...] = (*LOCAL, "hosted model")

_ANY = "Options for the model"
_LOCAL = "Options for a local model"
_HOSTED = "Options for a hosted model"
MODEL_PANELS = (_ANY, _LOCAL, _HOSTED)

_MODEL_OPTIONS = {
    "revision": _option(_ANY, "A branch, tag or commit on the Hub; or your name for a server's weights."),
    "max_new_tokens": _option(
        _ANY,
        f"The longest answer, never raised.  [default: {MAX_NEW_TOKENS}, and more for one that needs it]",
        min=1,
    ),
    "device": _option(_LOCAL, "cpu, cuda, cuda:N or mps.  [default: the best present]"),
    "dtype": _option(_LOCAL, "float32, bfloat16 or float16.  [default: bfloat16 where the hardware has it]"),
    "tiling": _option(_LOCAL, "Let the processor upscale a small image into tiles.", "--tiling"),
    "batch_size": _option(_LOCAL, "Images in a batch. It shrinks if memory runs out.", min=1),
    "trust_remote_code": _option(_LOCAL, "Run code from the model's repository.", "--trust-remote-code"),
    "processor": _option(_LOCAL, "The Hub id or folder of the processor, if the model comes without one."),
    "projector": _option(_LOCAL, "The projector's last layer, for an architecture that we do not know."),
    "fix": _option(_LOCAL, "A fix for the projector: a file, a folder, or a shipped method such as lora."),
    "base_url": _option(_HOSTED, "The address of an OpenAI-compatible server that serves MODEL."),
    "concurrency": _option(_HOSTED, "Requests at one time.", min=1),
    "timeout": _option(_HOSTED, "Seconds to wait for a reply before trying again."),
    "system": _option(_HOSTED, "A system message to put before each question."),
    "reasoning_effort": _option(_HOSTED, "How much to reason, in the server's words: none, low, high..."),
    "extra_body": _option(_HOSTED, "A JSON object of further fields for each request."),
}
_GIVEN_AS_TEXT = ("fix", "processor", "extra_body")  # From Python, these may be objects too.


def with_model_options[Command: Callable[..., None]](
    kinds: tuple[ModelKind, ...], *, without: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Turn a command's `**model_options` into the options that these kinds of model take."""
    taken = {name for kind in kinds for name in OPTIONS_OF[kind]} - set(without)

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        shared = [_parameter(name) for name in _MODEL_OPTIONS if name in taken]
        command.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        return command

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    field = inspect.signature(ModelOptions).parameters[name]
    typed = str | None if name in _GIVEN_AS_TEXT else field.annotation
    return field.replace(kind=field.KEYWORD_ONLY, annotation=Annotated[typed, _MODEL_OPTIONS[name]])
