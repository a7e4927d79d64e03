"""Where files go, and how they are written so that a half-written one is never read."""

import errno
import hashlib
import json
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from diskcache import Cache
from filelock import FileLock
from platformdirs import user_cache_path

from .errors import LogoError

# From the root, a home or here, perhaps after `openai:` or `C:`.
_PATH = re.compile(r"(\w+:)?(~\w*|\.{0,2})[/\\]")
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_RUST_ERRNO = re.compile(r"\(os error (\d+)\)")  # safetensors and tokenizers raise no OSError.


def cache_dir(part: str) -> Path:
    """The folder for one part of the cache, made if it is missing."""
    root = os.environ.get("LOGO_HALLUCINATION_CACHE") or user_cache_path("logo-hallucination")
    folder = Path(root).expanduser() / part
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def public_name(source: str | Path) -> str:
    """A Hub id as it is, and a local path without the folders above it, which a shared file must not give away."""
    return Path(source).resolve().name if Path(source).exists() else without_folders(str(source))


def without_folders(name: str) -> str:
    """The last part of a name that is plainly a path, on this machine or a server's. Any other name stays."""
    return PureWindowsPath(name).name if _PATH.match(name) else name  # That class knows both separators.


def digest(*parts: object) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        with naming_write_failures(path):
            yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def naming_write_failures(path: Path) -> Iterator[None]:
    """A failed write names no file by itself, or a scratch file that is gone."""
    try:
        yield
    except Exception as error:
        in_rusts_words = _RUST_ERRNO.search(str(error))
        code = int(in_rusts_words[1]) if in_rusts_words else getattr(error, "errno", 0)
        is_clear = isinstance(error, OSError | LogoError)  # It may be about a file that was being read.
        if code in _NO_ROOM or (in_rusts_words and not is_clear):
            raise OSError(code, os.strerror(code), str(path)) from error
        raise


def lock_for(path: Path) -> FileLock:
    """Makes processes take turns on a path, and leaves no file beside it. Its holder may take it again."""
    return FileLock(cache_dir("locks") / f"{digest(str(path.resolve()))}.lock", is_singleton=True)


def remembered(part: str, key: str, compute: Callable[[], Any]) -> Any:
    """The JSON value that `compute` gives, worked out once for each key and kept in a part of the cache."""
    memos = _memos(cache_dir(part))
    if (stored := memos.get(key, retry=True)) is None:
        stored = json.dumps(compute())
        memos.set(key, stored, retry=True)
    return json.loads(stored)


@cache
def _memos(folder: Path) -> Cache:
    return Cache(folder)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
