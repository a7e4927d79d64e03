"""A fix: a frozen edit of the projector's last layer, or of the tower too, and the small file that holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ValidationError, field_validator

from ..errors import LogoError
from ..storage import digest, public_name, write_file

FIX_FILE = "fix.safetensors"
FIX_FOLDER = "fix"  # Within a merged checkpoint. Loaders that read every top-level safetensors file skip it.
ORIGINAL_FILE = "original.safetensors"  # Beside it: the layers as they were, to switch the fix off.
MERGE_FIRST = "Merge the adapter with peft's merge_and_unload(), and give the merged model."
_HEADER = "logo_hallucination"
_RESULTS = "results of "


class Origin(BaseModel, frozen=True):
    """What a fix was made from."""

    format: Literal[1, 2] = 1  # 2 if it edits the tower, which 0.1.0 would silently leave out.
    method: str
    base_model: str  # A Hub id if there is a revision, else a local model's name, which may look like one.
    base_revision: str | None = None
    projector: str | None = None  # The layer that the user named, for a family that we do not know.
    tuned_on: str | None = None
    tower_blocks: int = 0  # How many of the vision tower's last blocks it edits too.
    fit: str | None = None  # A hash of all that went into fitting it.

    @field_validator("base_model", "tuned_on")
    @classmethod
    def _without_folders(cls, name: str | None) -> str | None:
        """The first release stored a path that began with `~` whole."""
        return Path(name).name if name and name.startswith(("~", "/")) else name


@dataclass(frozen=True, eq=False)
class Fix:
    """Zeroes the output dimensions `dims`, and adds `up @ down` and `bias` to the weights named in `updates`."""

    origin: Origin
    base: Mapping[str, np.ndarray] = field(repr=False)  # A few values of each base weight, to know it by.
    dims: tuple[int, ...] = ()  # Most important first.
    updates: Mapping[str, Mapping[str, np.ndarray]] = field(default_factory=dict, repr=False)
    measured: Mapping[str, str] = field(default_factory=dict, repr=False)  # A card's results, by `digest`.

    @property
    def method(self) -> str:
        return self.origin.method

    @property
    def digest(self) -> str:
        """Equal for fixes that make the same edit."""
        arrays = {name: sha256(array.tobytes()).hexdigest() for name, array in self._update_arrays().items()}
        return digest(sorted(self.dims), arrays)

    @property
    def results(self) -> str:
        """The figures of this very edit in Markdown, or "" if it has not been measured."""
        return self.measured.get(self.digest, "")

    def with_results(self, results: str) -> "Fix":
        return replace(self, measured={self.digest: results})

    def top(self, k: int) -> "Fix":
        """The mask of this one's `k` most important dimensions."""
        if not 0 <= k <= len(self.dims):
            raise LogoError(f"This {self.method} fix masks {len(self.dims)} dimensions, so k cannot be {k}.")
        return replace(self, dims=self.dims[:k])

    def tuned_on(self, dataset: str | Path) -> "Fix":
        fields = dict(self.origin) | {"tuned_on": public_name(dataset)}
        return replace(self, origin=Origin.model_validate(fields))

    def save(self, path: Path | str) -> None:
        arrays = {"dims": np.array(self.dims, dtype=np.int64), **self._update_arrays()}
        arrays |= {f"base/{name}": values for name, values in self.base.items()}
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        header = {_HEADER: self.origin.model_dump_json()}
        if self.results:
            header[_RESULTS + self.digest] = self.results
        write_file(Path(path), safetensors.numpy.save(arrays, header))

    @classmethod
    def load(cls, path: Path | str) -> "Fix":
        """Read a fix from its file, or from a folder that `fix` wrote."""
        file = find_fix(Path(path))
        if file is None:
            raise LogoError(f"There is no fix at {path}: expected a file or a folder with {FIX_FILE}.")
        try:
            with safetensors.safe_open(file, "np") as saved:
                header = saved.metadata() or {}
                origin = Origin.model_validate_json(header.get(_HEADER, ""))
                names = saved.keys()
                arrays = {name: saved.get_tensor(name) for name in names}
            dims = tuple(arrays.pop("dims").tolist())
        except (safetensors.SafetensorError, ValidationError, KeyError) as error:
            raise LogoError(f"{file} is damaged, is not a fix, or comes from a newer release.") from error
        base: dict[str, np.ndarray] = {}
        updates: dict[str, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            part, name = key.split("/")
            if part == "base":
                base[name] = array
            else:
                updates.setdefault(name, {})[part] = array
        measured = {key.removeprefix(_RESULTS): text for key, text in header.items() if key != _HEADER}
        return cls(origin, base, dims, updates, measured)

    def _update_arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{part}/{name}": array for name, parts in self.updates.items() for part, array in parts.items()
        }


def find_fix(path: Path) -> Path | None:
    """The fix file that `path` is or holds."""
    return next(
        (file for file in (path, path / FIX_FILE, path / FIX_FOLDER / FIX_FILE) if file.is_file()), None
    )
