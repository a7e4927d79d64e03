"""The fixes that come with the package, in a folder for each base model."""

from pathlib import Path

from .interface import DEFAULT_MODEL
from .projector_fix import Fix

_FOLDER = Path(__file__).parent / "shipped_fixes"


def shipped_fixes(model: str = DEFAULT_MODEL) -> dict[str, Path]:
    """Each fix's file, by method, for a model that is known by the last part of its Hub id or path."""
    files = sorted(_FOLDER.glob("*/*.safetensors"))
    return {file.stem: file for file in files if file.parent.name == Path(model).name}


def open_fix(fix: Fix | Path | str, model: str = DEFAULT_MODEL) -> Fix:
    """A fix given as itself, as a path, or as the method of one that ships.

    Where none ships under `model`'s name, the default model's is taken: the weights may be a copy of those.
    """
    if isinstance(fix, Fix):
        return fix
    shipped = shipped_fixes() | shipped_fixes(model)
    return Fix.load(shipped.get(str(fix), fix))
