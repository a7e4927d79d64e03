"""The fixes that come with the package, in a folder for each base model."""

from pathlib import Path
from typing import Any

from .interface import DEFAULT_MODEL
from .projector_fix import Fix

_FOLDER = Path(__file__).parent / "shipped_fixes"


def shipped_fixes(model: str = DEFAULT_MODEL) -> dict[str, Path]:
    """Each fix's file, by method, for a model that is known by the last part of its Hub id or path."""
    files = sorted(_FOLDER.glob("*/*.safetensors"))
    return {file.stem: file for file in files if file.parent.name == Path(model).name}


def open_fix(fix: Fix | Path | str, model: Any = DEFAULT_MODEL) -> Fix:
    """A fix given as itself, as a path, or as the method of one that ships.

    `model` is a name or a loaded model. Where none ships under its name, the default model's is taken: the
    weights may be a copy of those.
    """
    if isinstance(fix, Fix):
        return fix
    name = getattr(model, "name_or_path", None) or getattr(model, "name", model)
    shipped = shipped_fixes() | shipped_fixes(str(name))
    return Fix.load(shipped.get(str(fix), fix))
