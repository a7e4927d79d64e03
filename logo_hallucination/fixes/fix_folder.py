"""The folder that `fix` and `export` write: a merged checkpoint or an adapter, the small fix and a card."""

import shutil
from pathlib import Path

from rich.filesize import decimal

from ..errors import LogoError
from ..models.local.checkpoint import Checkpoint
from ..models.local.downloads import WEIGHTS_FILES
from ..models.local.model import LocalModel
from ..models.projector_fix import FIX_FILE, FIX_FOLDER, Fix
from ..out_folder import replacing_folder
from ..storage import write_file
from .licence import write_legal_files
from .model_card import model_card
from .patched_model import PatchedModel, held_fix
from .peft_adapter import ADAPTER_CONFIG, write_adapter


def check_folder(base: LocalModel, folder: Path, *, adapter: bool) -> Fix | None:
    """The fix that the folder holds, if any. It must be of the form asked for, or else have room for one."""
    checkpoint = base.weights.checkpoint
    held = held_fix(folder, checkpoint)
    if held and (folder / ADAPTER_CONFIG).exists() != adapter:
        form = "a merged checkpoint" if adapter else "an adapter"
        raise LogoError(f"{folder} holds {form}. Choose another --out, or delete it.")
    if checkpoint and not held and not adapter:
        needed = max(
            sum(file.stat().st_size for file in checkpoint.folder.glob(kind)) for kind in WEIGHTS_FILES
        )
        free = shutil.disk_usage(next(path for path in folder.absolute().parents if path.exists())).free
        if free < needed:
            raise LogoError(f"{folder} needs {decimal(needed)}, and its disk has {decimal(free)} free.")
    return held


def write_weights(base: LocalModel, fix: Fix, folder: Path, *, adapter: bool) -> None:
    """Write the whole folder, unless `check_folder` has found this fix in it already."""
    if (folder / FIX_FOLDER / FIX_FILE).exists():
        return
    if not adapter:
        _write_merged(base, fix, folder)
        return
    with replacing_folder(folder) as scratch, base.session() as network:
        network.projector.check(fix, network.base_sample)
        write_adapter(network.projector, fix, scratch)
        write_card(base, fix, scratch, adapter=True)
        write_legal_files(_base_files(base, fix), scratch)


def write_card(base: LocalModel, fix: Fix, folder: Path, *, adapter: bool) -> None:
    """The card, and the small fix, which carries the same figures."""
    fix.save(folder / FIX_FOLDER / FIX_FILE)
    write_file(folder / "README.md", model_card(fix, _base_files(base, fix), adapter=adapter))


def _base_files(base: LocalModel, fix: Fix) -> Checkpoint | None:
    return base.weights.checkpoint or Checkpoint.behind(base.weights.network.model, fix.origin)


def _write_merged(base: LocalModel, fix: Fix, folder: Path) -> None:
    checkpoint, network = base.weights.checkpoint, base.weights.network
    model = network.model
    # Loaded afresh in the precision that it was stored in. Quantised weights may load on a GPU only.
    if checkpoint and "quantization_config" not in checkpoint.config:
        trust = base.weights.options.trust_remote_code
        model = checkpoint.load(dtype="auto", device="cpu", trust_remote_code=trust)
    patched = PatchedModel(model, network.processor, fix, checkpoint)
    try:
        patched.save_pretrained(folder)
    finally:
        patched.disable()
