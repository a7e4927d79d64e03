"""Turning whatever a user calls a model into a `Model`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import LogoError
from .function import FunctionModel
from .interface import Model, ModelSource
from .local.checkpoint import find_base
from .options import ModelKeywords, ModelKind, ModelOptions, check_options
from .shipped import open_fix

if TYPE_CHECKING:
    from .local.model import LocalModel

_PROVIDERS = ("openai:", "gemini:")


def open_model(model: ModelSource, **keywords: Unpack[ModelKeywords]) -> Model:
    """A model, adapter or small fix by Hub id or path; `openai:NAME`; `gemini:NAME`; a loaded model; a function.

    No weights are loaded until a question needs them. An option that this model would ignore is refused.
    """
    kind = kind_of(model, keywords.get("base_url"))
    check_options(keywords, kind)
    options = ModelOptions(**keywords)
    opened = _open(model, kind, options)
    if options.fix is None:
        return opened
    local = _require_local(opened)
    if local.fix:
        raise LogoError(f"{local.name} has a fix already, so it cannot take --fix as well.")
    return local.with_fix(open_fix(options.fix, local))


def open_local(model: ModelSource, **keywords: Unpack[ModelKeywords]) -> "LocalModel":
    """As `open_model`, for work that needs the weights."""
    return _require_local(open_model(model, **keywords))


def kind_of(model: ModelSource, base_url: str | None) -> ModelKind:
    if isinstance(model, Model):
        return "opened model"
    if isinstance(model, str) and (base_url or model.startswith(_PROVIDERS)):
        return "hosted model"
    if isinstance(model, str | Path):
        return "model in a folder" if Path(model).expanduser().exists() else "Hub model"
    if hasattr(getattr(model, "module", model), "generate"):  # torch's parallel wrappers keep it in `module`.
        return "loaded model"
    if callable(model):
        return "function"
    raise LogoError(
        f"A {type(model).__name__} is not a model: give a name, a folder, a loaded model or a function."
    )


def _open(model: Any, kind: ModelKind, options: ModelOptions) -> Model:
    match kind:
        case "opened model":
            return model
        case "hosted model":
            from .hosted.endpoint import Endpoint

            return Endpoint(model, options)
        case "loaded model":
            return _from_memory(model, options)
        case "function":
            return FunctionModel(model, options.batch_size)
        case _:
            return _from_files(model, options)


def _from_files(model: str | Path, options: ModelOptions) -> "LocalModel":
    from .local.model import LocalModel
    from .local.weights import StoredWeights

    checkpoint, fix = find_base(model, options.revision)
    if fix:
        options = replace(options, projector=options.projector or fix.origin.projector)
    return LocalModel(StoredWeights(checkpoint, options), fix)


def _from_memory(model: Any, options: ModelOptions) -> "LocalModel":
    from .local.model import LocalModel
    from .local.weights import LiveWeights

    return LocalModel(LiveWeights(model, options))


def _require_local(model: Model) -> "LocalModel":
    from .local.model import LocalModel

    if not isinstance(model, LocalModel):
        raise LogoError(
            f"This needs the projector of a local transformers model, and {model.name} is not one."
        )
    return model
