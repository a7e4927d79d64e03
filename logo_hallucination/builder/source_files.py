"""The files of a source, whether they lie in a folder or in a zip. A zip is never unpacked."""

import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath, PureWindowsPath

from ..data.folder_layout import is_hidden, list_files
from ..errors import FileFault, LogoError
from ..images.image_files import MAX_BYTES, SUFFIXES
from .report import BuildReport

ANNOTATION_SUFFIXES = (
    ".xml",
    ".json",
    ".jsonl",
    ".txt",
    ".csv",
    ".tsv",
    ".parquet",
    ".yaml",
    ".yml",
    ".xlsx",
)

_UTF8_NAME = 0x800  # The flag of a zip entry.
_GLANCE = 4096  # Bytes.
_DAMAGE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class Files:
    names: list[str]  # Sorted, relative, with forward slashes.
    _start: Callable[[str, int], bytes]  # Up to so many bytes of a file. Thread-safe.

    @cached_property
    def images(self) -> list[str]:
        return self.ending_in(*SUFFIXES)

    def ending_in(self, *endings: str) -> list[str]:
        return [name for name in self.names if name.lower().endswith(endings)]

    def read(self, name: str, limit: int = MAX_BYTES) -> bytes:
        try:
            content = self._start(name, limit + 1)
        except _DAMAGE as error:
            raise FileFault(name, f"cannot be read: {getattr(error, 'strerror', None) or error}") from error
        if len(content) > limit:
            raise FileFault(name, f"is larger than the limit of {limit // 10**6} MB for such a file")
        return content

    def glance(self, name: str) -> bytes:
        """Enough of a text file to tell its kind, even in UTF-16."""
        try:
            return self._start(name, _GLANCE).replace(b"\0", b"")
        except _DAMAGE:
            return b""  # It is then reported as a file that was not used.


@contextmanager
def open_files(path: Path, report: BuildReport) -> Iterator[Files]:
    if path.is_dir():
        yield _folder(path, report)
        return
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise LogoError(f"{path} is neither a folder nor a whole zip file.") from error
    with archive:
        yield _zip(archive, report)


def _folder(root: Path, report: BuildReport) -> Files:
    def report_folder(error: OSError) -> None:
        report.drop("a folder that cannot be listed", Path(error.filename).relative_to(root).as_posix())

    def report_hidden(folder: Path) -> None:
        for file in sorted(folder.glob("*")):
            _report_if_image(file.relative_to(root), report)

    names = []
    for name in list_files(root, report_folder, report_hidden):
        legible = name.encode(errors="replace").decode()
        if legible == name:
            names.append(name)
        else:
            report.drop("its name is not UTF-8", legible)

    def start(name: str, size: int) -> bytes:
        with (root / name).open("rb") as file:
            return file.read(min(size, (root / name).stat().st_size))

    return Files(sorted(names), start)


def _zip(archive: zipfile.ZipFile, report: BuildReport) -> Files:
    entries = {}
    for entry in archive.infolist():
        path = PureWindowsPath(_name_of(entry))  # It knows both kinds of slash, and drives.
        if path.anchor or ".." in path.parts:
            report.drop("points outside the archive", entry.filename)
        elif any(map(is_hidden, path.parts)):
            _report_if_image(path, report)
        elif not entry.is_dir():
            entries[path.as_posix()] = entry
    lock = threading.Lock()

    def start(name: str, size: int) -> bytes:
        with lock, archive.open(entries[name]) as file:
            return file.read(size)

    return Files(sorted(entries), start)


def _report_if_image(hidden: PurePath, report: BuildReport) -> None:
    """A folder such as `.NET` may be a brand's. A system's own files are hidden by their own names too."""
    if hidden.suffix.lower() in SUFFIXES and not is_hidden(hidden.name):
        report.drop("in a hidden folder", hidden.as_posix().encode(errors="replace").decode())


def _name_of(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without the flag, and `zipfile` then takes it for code page 437."""
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename
