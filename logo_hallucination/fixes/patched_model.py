"""A transformers model with a fix that can be switched on and off, saved and published."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import safetensors.torch
from torch import nn

from ..errors import LogoError
from ..hub_upload import files_under, upload
from ..models.interface import Unwrapped
from ..models.local.adapters import has_adapters
from ..models.local.checkpoint import Checkpoint, find_base, no_progress_bars
from ..models.local.processors import find_processor
from ..models.local.projector import Projector
from ..models.projector_fix import FIX_FILE, FIX_FOLDER, MERGE_FIRST, ORIGINAL_FILE, Fix
from ..models.shipped import open_fix
from ..out_folder import is_occupied, out_path, replacing_folder, require_replaceable
from ..storage import write_file
from .licence import require_copies, write_legal_files
from .model_card import model_card


class PatchedModel(nn.Module):
    """Wraps `model` and folds `fix` into its projector, in place. `forward` and `generate` are the model's."""

    def __init__(
        self, model: Any, processor: Any, fix: Fix | Path | str, base: Checkpoint | None = None
    ) -> None:
        super().__init__()
        if has_adapters(model):
            raise LogoError(f"A patched model is a stock checkpoint, which holds no adapter. {MERGE_FIRST}")
        self.model, self.processor = model, processor
        self.fix = open_fix(fix, base or model)
        self._given_base = base
        self._projector = Projector(model, self.fix.origin.projector)
        self._projector.check(self.fix, self._projector.base_sample())
        self._original = self._projector.snapshot(self.fix)
        self.enable()

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path,
        fix: Fix | Path | str | None = None,
        *,
        revision: str | None = None,
        dtype: str = "auto",
        device: str = "cpu",
        trust_remote_code: bool = False,
        processor: Any = None,
    ) -> "PatchedModel":
        """Load a merged checkpoint or a small fix; or a base model, with the `fix` to put on it."""
        checkpoint, own = find_base(name, revision)
        held = own or checkpoint.merged_fix
        chosen = fix or held
        if chosen is None:
            raise LogoError(f"{name} holds no fix. Pass one: PatchedModel.from_pretrained(name, fix=...).")
        processor = find_processor(checkpoint, processor).load(trust_remote_code)
        model = checkpoint.load(dtype=dtype, device=device, trust_remote_code=trust_remote_code)
        if merged := checkpoint.merged_fix:
            original = safetensors.torch.load_file(checkpoint.folder / FIX_FOLDER / ORIGINAL_FILE)
            Projector(model, merged.origin.projector).restore(original, merged)
        return cls(model, processor, chosen, checkpoint)

    @cached_property
    def base(self) -> Checkpoint | None:
        return self._given_base or Checkpoint.behind(self.model, self.fix.origin)

    def enable(self, on: bool = True) -> None:
        self._projector.restore(self._original, self.fix)
        if on:
            self._projector.fold(self.fix)
        self.enabled = on

    def disable(self) -> None:
        """Put the base model's weights back, exactly."""
        self.enable(False)

    @contextmanager
    def switched(self, on: bool) -> Iterator[None]:
        """The fix on or off for the length of a block."""
        before = self.enabled
        self.enable(on)
        try:
            yield
        finally:
            self.enable(before)

    @property
    def config(self) -> Any:
        return self.model.config

    @property
    def device(self) -> Any:
        return self.model.device

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.model(*args, **kwargs)

    def generate(self, *args: Any, **kwargs: Any) -> Any:
        return self.model.generate(*args, **kwargs)

    def save_pretrained(self, folder: str | Path) -> None:
        """Write a stock checkpoint with the fix folded in, the small fix, and a card."""
        folder = out_path(folder)
        if held := held_fix(folder, self.base):
            if (held.origin, held.digest) != (self.fix.origin, self.fix.digest):
                raise LogoError(
                    f"{folder} holds a model with a different fix. Choose another folder, or delete it."
                )
            return
        with replacing_folder(folder) as scratch, self.switched(True), no_progress_bars():
            self.model.save_pretrained(scratch)
            self.processor.save_pretrained(scratch)
            self.fix.save(scratch / FIX_FOLDER / FIX_FILE)
            write_file(scratch / FIX_FOLDER / ORIGINAL_FILE, safetensors.torch.save(self._original))
            write_file(scratch / "README.md", self._card())
            write_legal_files(self.base, scratch)

    def push_to_hub(
        self, repo_id: str, *, private: bool = True, overwrite: bool = False, token: str | None = None
    ) -> str:
        """Publish what `save_pretrained` writes, and return the repo's address."""
        if self.base:
            require_copies(self.base, "use save_pretrained and `publish model`. In between, ")
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "model")
            self.save_pretrained(folder)
            return upload(
                files_under(folder), repo_id, "model", public=not private, overwrite=overwrite, token=token
            ).url

    def unwrap(self) -> Unwrapped:
        """The model inside, as `open_model` takes it."""
        return Unwrapped(self.model, self.processor, self.fix.origin.tuned_on if self.enabled else None)

    def _card(self) -> str:
        merged = self.base.merged_fix if self.base else None
        if self.base and merged and merged.digest == self.fix.digest:
            return (self.base.folder / "README.md").read_text(encoding="utf-8")  # Its results still hold.
        return model_card(self.fix, self.base)


def held_fix(folder: Path, base: Checkpoint | None) -> Fix | None:
    """The fix of the patched model in `folder`; None if it is new or empty. Any other folder is refused."""
    marker = folder / FIX_FOLDER / FIX_FILE
    if base and base.folder.resolve() == folder.resolve() and not marker.is_file():
        raise LogoError(f"{folder} is the base model's folder, which would be overwritten. Choose another.")
    if is_occupied(folder, marker, "patched model"):
        return Fix.load(folder)
    require_replaceable(folder)
    return None
