"""A folder of images with a table of their labels: Hugging Face's imagefolder.

`datasets` does not read the table, since it takes the text 007 for 7 and NA for none, fails on another separator,
and would make scoring import pandas.
"""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from ..errors import LogoError
from ..images.buckets import BUCKETS_VERSION
from ..images.image_files import file_picture
from ..images.picture import Picture
from ..parallel import in_threads
from ..plain_text import some_of
from ..scoring.verdicts import FAMES, LOGO_TYPES, LogoType
from ..storage import digest, remembered
from ..tables import Columns, TableRow, numbered_rows, row_fault
from .configs import MissingConfig, with_buckets
from .folder_layout import (
    folder_brands,
    list_files,
    split_named,
    split_of_folder,
    split_of_table,
    stem_of,
    stems_name_no_brand,
)
from .logos import Logo
from .splits import SPLITS, family_of

METADATA = "metadata.csv"
TABLES = (METADATA, "metadata.tsv", "metadata.jsonl", "metadata.parquet")

COLUMNS = Columns(
    required=["file_name"],
    optional=["text", "brand", "logo_type", "fame", "family", "split", "label_source"],
    aliases={"image_file_name": "file_name"},
)


@dataclass(slots=True)
class MetadataRow:
    """One row of a table. `text` is None where the table gives no label, and `logo_type` may then be too."""

    file_name: str  # The row's id.
    folder: Path
    relative: str  # The image's path from `folder`.
    brand: str
    text: str | None
    logo_type: LogoType | None
    fame: str
    family: str
    split: str  # As the table's column or its folder gives it.
    label_source: str

    @property
    def path(self) -> Path:
        return self.folder / self.relative

    def logo(self, picture: Picture) -> Logo:
        return Logo(
            id=self.file_name,
            picture=picture,
            brand=self.brand,
            logo_type=cast(LogoType, self.logo_type),
            text=self.text or "",
            family=self.family,
            source="folder",
            label_source=self.label_source or "metadata",
            fame=self.fame,
        )


def is_table(name: str) -> bool:
    return posixpath.basename(name).lower() in TABLES


def metadata_tables(folder: Path) -> list[str]:
    """The folder's own table, or else those of the folders within it."""
    tables = sorted(filter(is_table, os.listdir(folder))) or list(filter(is_table, list_files(folder)))  # noqa: PTH208
    per_folder = Counter(map(posixpath.dirname, tables))
    if rivals := [table for table in tables if per_folder[posixpath.dirname(table)] > 1]:
        raise LogoError(f"{folder} has two tables for the same images: {some_of(rivals, 2)}. Keep one.")
    return tables


def read_metadata(folder: Path, need_text: bool = True) -> list[MetadataRow]:
    """The checked rows of a folder's tables. No image is opened."""
    entries: dict[str, MetadataRow] = {}
    for table in metadata_tables(folder):
        for entry in _table_rows(folder, table, need_text):
            if entry.relative in entries:
                raise LogoError(f"{folder / table} lists {entry.file_name} twice.")
            entries[entry.relative] = entry
    if not entries:
        raise LogoError(f"The table in {folder} lists no images.")
    _fill_brands(entries)
    return list(entries.values())


def _table_rows(folder: Path, table: str, need_text: bool) -> Iterator[MetadataRow]:
    path, within = folder / table, posixpath.dirname(table)
    has_text, first_unlabelled = False, 0
    for line, row in numbered_rows(path, COLUMNS):
        try:
            entry = _entry(row, folder, within)
        except LogoError as cause:
            raise row_fault(path, line, str(cause)) from None
        has_text = has_text or "text" in row
        if entry.text is None and not first_unlabelled:
            first_unlabelled = line
        yield entry
    if first_unlabelled and has_text:
        raise row_fault(path, first_unlabelled, "the row ends without its `text`. Give a symbol an empty one")
    if first_unlabelled and need_text:
        raise LogoError(
            f"{path} has no `text` column, so answers cannot be scored. "
            f"Add one, or label the images with `logo-hallucination build {folder} --out DIR`."
        )


def _entry(row: TableRow, folder: Path, within: str) -> MetadataRow:
    """Paths stay strings here: over a million rows, pathlib would take most of the time."""
    cells = {name: value.strip() for name, value in row.items() if value}
    file_name = cells.get("file_name")
    if not file_name:
        raise LogoError("there is no file_name")
    relative = posixpath.normpath(file_name.replace("\\", "/"))
    if relative.partition("/")[0] in ("", "..") or relative[1:3] == ":/" or "\0" in relative:
        raise LogoError(f"it names {file_name}, which is outside its folder")
    if within:
        file_name = relative = f"{within}/{relative}"
    kind = _choice(cells, "logo_type", LOGO_TYPES)
    text = cells.get("text", "") if "text" in row or kind == "symbol" else None
    if kind == "symbol" and text:
        raise LogoError(f"it gives {file_name} the text {text!r}, but a symbol has none")
    if kind not in ("", "symbol") and text == "":
        raise LogoError(f"it gives {file_name} no text, but a {kind} logo has some")
    if not kind and text is not None:
        kind = "text" if text else "symbol"
    return MetadataRow(
        file_name,
        folder,
        relative,
        cells.get("brand", ""),
        text,
        cast(LogoType, kind) or None,
        fame=_choice(cells, "fame", FAMES),
        family=family_of(cells["family"]) if cells.get("family") else "",
        split=cells.get("split") or split_of_table(within),
        label_source=cells.get("label_source", ""),
    )


def _choice(cells: dict[str, str], column: str, choices: Sequence[str]) -> str:
    value = cells.get(column, "").lower()
    if value and value not in choices:
        name = cells["file_name"]
        raise LogoError(f"it gives {name} the {column} {value!r}. Choose from: {', '.join(choices)}")
    return value


def _fill_brands(entries: dict[str, MetadataRow]) -> None:
    """A missing brand is the file's stem, unless the table names none and the stems plainly name none."""
    brands = {} if any(entry.brand for entry in entries.values()) else folder_brands(entries)
    if not stems_name_no_brand(brands):
        brands = {}
    for name, entry in entries.items():
        entry.brand = entry.brand or brands.get(name) or stem_of(name)


def own_splits(folder: Path) -> dict[str, list[MetadataRow]]:
    """The rows of each split that the table or the folders name. Where they name none, all are `test`."""
    entries = read_metadata(folder)
    splits: dict[str, list[MetadataRow]] = {split: [] for split in (*SPLITS, "")}
    for entry in entries:
        split = (
            split_named(entry.split) if entry.split else split_of_folder(entry.relative.rpartition("/")[0])
        )
        splits[split].append(entry)
    unplaced = splits.pop("")
    if len(unplaced) == len(entries):
        return {"test": entries}
    if unplaced:
        raise LogoError(
            f"{folder} has splits, but none for {some_of([entry.file_name for entry in unplaced])}. "
            f"Give every row a `split`: {', '.join(SPLITS)}."
        )
    return {split: rows for split, rows in splits.items() if rows}


def split_rows(folder: Path, split: str) -> list[MetadataRow]:
    splits = own_splits(folder)
    if split not in splits:
        raise MissingConfig(f"it has only {' and '.join(splits)}")
    return splits[split]


def folder_logos(entries: Sequence[MetadataRow]) -> list[Logo]:
    """Each image is decoded the first time, so that a broken one is named before a model loads."""
    logos = [entry.logo(file_picture(entry.path)) for entry in entries]
    buckets = remembered(
        "buckets",
        digest(BUCKETS_VERSION, [logo.picture.digest for logo in logos]),
        lambda: [(logo.color, logo.shape) for logo in in_threads(with_buckets, logos)],
    )
    return [
        replace(logo, color=color, shape=shape, family=logo.family or family_of(logo.brand))
        for logo, (color, shape) in zip(logos, buckets, strict=True)
    ]
