"""What an `--out` may hold, for every command.

It must be new, be empty, or hold earlier output of the same kind. Hidden files, such as `.gitkeep` or `.git`,
do not count, and are never lost.
"""

import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from pydantic import BaseModel

from .errors import LogoError
from .records import read_record
from .storage import lock_for, naming_write_failures


def out_path(out: str | Path) -> Path:
    return Path(out).expanduser()


def choose_folder(out: str | Path | None, under: str | Path | None = None, name: str = "") -> Path | None:
    """`out`, or else the folder `name` inside `under`. With neither, nothing is to be written."""
    if out is not None:
        return out_path(out)
    return None if under is None else out_path(under) / name


def first_free(folder: Path, is_free: Callable[[Path], bool], *, siblings: bool) -> Path | None:
    """`folder` if writing there loses nothing. Failing that, with `siblings`, the first such FOLDER-2, FOLDER-3..."""
    numbered = (folder.with_name(f"{folder.name}-{number}") for number in count(2))
    return next(filter(is_free, chain([folder], numbered if siblings else ())), None)


def check_out(folder: Path, kind: str, ours: Collection[str] = ()) -> None:
    """Refuse a folder that cannot be written, or that holds a file other than `ours` (paths within it)."""
    _require_writable(folder)
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if parent != str(folder) or not name.startswith(".")]
        for name in sorted(files):
            inside = Path(parent, name).relative_to(folder).as_posix()
            if not inside.startswith(".") and name != ".DS_Store" and inside not in ours:
                raise LogoError(
                    f"{folder} holds {inside}, which is not part of a {kind}. Choose a new or empty folder."
                )


def is_occupied(folder: Path, marker: Path, kind: str) -> bool:
    """Whether `marker`, the file that makes the folder ours, is there. If not, it must be new or empty."""
    if marker.is_file():
        _require_writable(folder)
        return True
    check_out(folder, kind)
    return False


def occupant[Saved: BaseModel](folder: Path, marker: Path, schema: type[Saved], kind: str) -> Saved | None:
    """The content of `marker`, or None if the folder is new or empty. Any other folder is refused."""
    return read_record(marker, schema) if is_occupied(folder, marker, kind) else None


def require_same(folder: Path, marker: Path, setup: BaseModel, kind: str) -> None:
    """Refuse a folder that holds anything other than the output of this same setup."""
    if old := occupant(folder, marker, type(setup), kind):
        refuse_changes(folder, kind, (name for name, value in setup if getattr(old, name) != value))


def refuse_changes(folder: Path, kind: str, changed: Iterable[str]) -> None:
    if differences := ", ".join(changed):
        raise LogoError(
            f"{folder} holds a different {kind}: it differs in {differences}. "
            "Choose another --out, or delete that folder."
        )


def require_replaceable(folder: Path) -> None:
    """Refuse a folder that `replacing_folder` could not swap."""
    if os.path.ismount(folder.resolve()) or Path.cwd().is_relative_to(folder.resolve()):
        raise LogoError(
            f"{folder} is replaced whole, so it cannot be the current folder or a mounted volume. "
            "Name a new folder inside it."
        )


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty scratch folder that takes the place of `folder`, whole, once the block has finished."""
    require_replaceable(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch, previous = (folder.with_name(f".{folder.name}.{stage}") for stage in ("partial", "previous"))
    with lock_for(folder):
        if previous.exists() and not folder.exists():  # A job was killed between the two renames below.
            previous.rename(folder)
        _retire(previous, folder)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            with naming_write_failures(folder):
                yield scratch
            if folder.exists():
                folder.rename(previous)
            scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        _retire(previous, folder)


def _retire(previous: Path, folder: Path) -> None:
    """Delete a folder's earlier version, once its hidden files are in the new one."""
    for hidden in list(previous.glob(".*")):
        if not (folder / hidden.name).exists():
            hidden.rename(folder / hidden.name)
    shutil.rmtree(previous, ignore_errors=True)


def _require_writable(folder: Path) -> None:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise LogoError(f"Cannot write to {folder}: {nearest} is not a writable folder.")
