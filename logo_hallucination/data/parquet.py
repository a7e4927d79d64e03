"""Logos in parquet files that `datasets` reads as they are, and that we read lazily."""

import io
import json
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from ..errors import LogoError
from ..images.image_files import MAX_PIXELS
from ..images.picture import StoredPicture
from ..scoring.verdicts import LOGO_TYPES
from .logos import Logo

GROUP_ROWS = 100
GROUP_BYTES = 8_000_000  # Reading one picture reads its whole row group.

_LABELS = [field.name for field in fields(Logo) if field.name != "picture"]
_COLUMNS = ["id", "image", *_LABELS[1:], "image_digest"]
_TYPES = {"image": pa.struct([("bytes", pa.binary()), ("path", pa.string())]), "covered": pa.float64()}
_FEATURES = {name: {"_type": "Value", "dtype": "string"} for name in _COLUMNS} | {
    "image": {"_type": "Image"},
    "covered": {"_type": "Value", "dtype": "float64"},
}
_SCHEMA = pa.schema(
    [(name, _TYPES.get(name, pa.string())) for name in _COLUMNS],
    metadata={"huggingface": json.dumps({"info": {"features": _FEATURES}})},
)
_REQUIRED = {column for column in _SCHEMA if column.name not in ("fame", "trap")}  # 0.1.0 wrote neither.


def labels_of(logo: Logo) -> dict[str, object]:
    """Every column but the image."""
    return {name: getattr(logo, name) for name in _LABELS} | {"image_digest": logo.picture.digest}


class LogoWriter:
    """Appends logos to one file, and holds at most one row group in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writer = pq.ParquetWriter(path, _SCHEMA, use_dictionary=False, write_statistics=_LABELS)
        self._group: list[dict[str, object]] = []
        self._group_bytes = 0

    def add(self, logo: Logo, encoded: bytes) -> None:
        self._group.append(labels_of(logo) | {"image": {"bytes": encoded, "path": None}})
        self._group_bytes += len(encoded)
        if len(self._group) == GROUP_ROWS or self._group_bytes >= GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        try:
            self._flush()
        finally:
            self._writer.close()

    def _flush(self) -> None:
        # Emptied first: after a failed write, `close` would try again and hide its cause.
        group, self._group, self._group_bytes = self._group, [], 0
        if group:
            self._writer.write_table(pa.Table.from_pylist(group, _SCHEMA))


def read_logos(path: Path, checksum: str) -> list[tuple[Logo, str]]:
    """A file's rows, each with the digest that it states. The images stay on disk until they are read.

    Digests key every cache, and anyone can write a false one. So each picture works out its own.
    """
    rows, file_at = [], (path.absolute(), checksum)
    with _open(path) as file:
        columns = [name for name in file.schema_arrow.names if name != "image"]
        for group in range(file.num_row_groups):
            for index, row in enumerate(file.read_row_group(group, columns, use_threads=False).to_pylist()):
                if None in row.values() or row["logo_type"] not in LOGO_TYPES:
                    raise LogoError(f"{path} has a null or an unknown logo type in the row {row['id']!r}.")
                stated = row.pop("image_digest")
                picture = StoredPicture(
                    partial(_read_image, *file_at, group, index, row["id"]), f"{checksum}/{group}/{index}"
                )
                rows.append((Logo(picture=picture, **row), stated))
    return rows


def _open(path: Path) -> pq.ParquetFile:
    with suppress(pa.ArrowInvalid):
        if _REQUIRED <= set(pq.read_schema(path)) <= set(_SCHEMA):
            return pq.ParquetFile(path)
    raise LogoError(f"{path} is not a parquet file with the columns that `build` writes.")


def _read_image(path: Path, checksum: str, group: int, index: int, logo_id: str) -> bytes:
    encoded = (_images(path, checksum, group)[index].as_py() or {}).get("bytes") or b""
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        width, height = Image.open(io.BytesIO(encoded), formats=["PNG"]).size
        if width * height <= MAX_PIXELS:
            return encoded
    raise LogoError(f"The image of {logo_id!r} in {path} is not a PNG of up to {MAX_PIXELS:,} pixels.")


@lru_cache(maxsize=16)
def _images(path: Path, _checksum: str, group: int) -> pa.ChunkedArray:
    """With the checksum in the key, a file that was replaced is never served from memory."""
    try:
        with pq.ParquetFile(path) as file:
            return file.read_row_group(group, ["image"], use_threads=False)["image"]
    except FileNotFoundError:
        raise LogoError(
            f"{path} was removed or rebuilt while it was in use. Run the command again."
        ) from None
