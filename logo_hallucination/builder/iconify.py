"""An Iconify collection as a source: its JSON file, or the folder of its npm package."""

import re
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from ..data.manifest import About
from ..data.plain_folder import MetadataRow, is_table, read_metadata
from ..errors import FileFault, LogoError
from ..images.image_files import MAX_PIXELS
from ..images.rendering import CANVAS
from ..images.svg import render_svg
from ..plain_text import escape_markdown
from ..records import first_fault, read_record
from .iconify_format import IconifyCollection, IconifyInfo, icon_svg
from .report import BuildReport
from .source import Item, Source

ICONS, INFO = "icons.json", "info.json"
METHOD = "method.md"  # Beside a table: what the card says of how its labels were made.
MAX_BYTES = 200_000_000

_VARIANT = re.compile(r"(-(icon|wordmark|original|plain|line|fill|color|mono|monochrome|dark|light|alt))+$")
# Those of Iconify's licences that the Hub knows by the same name. It refuses a card with any other.
_HUB_LICENCES = {"cc0-1.0", "mit", "apache-2.0", "isc", "bsd-3-clause", "ofl-1.1", "mpl-2.0", "unlicense"}
_HUB_LICENCES |= {"cc-by-3.0", "cc-by-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-nc-sa-4.0"}


def is_collection(path: Path) -> bool:
    if path.is_dir():
        return (path / ICONS).is_file() and _has_bodies(path / ICONS)
    return path.suffix.lower() == ".json"


def from_collection(path: Path, report: BuildReport) -> Source:
    """A table beside `icons.json` chooses the icons and labels them. Without one, all are taken."""
    file = path / ICONS if path.is_dir() else path
    collection = _read(file)
    beside = {neighbour.name for neighbour in file.parent.iterdir()} if file.name == ICONS else set()
    has_table = any(map(is_table, beside))
    items = _listed(collection, file.parent, report) if has_table else _all(collection, report)
    info = read_record(file.with_name(INFO), IconifyInfo) if INFO in beside else collection.info
    method = (
        file.with_name(METHOD).read_text(encoding="utf-8-sig", errors="replace") if METHOD in beside else ""
    )
    taken_for = "an Iconify collection" + (" with a table" if has_table else "")
    return Source(
        "iconify", _about(collection.prefix, info, method), items, partial(_draw, collection), taken_for
    )


def _has_bodies(file: Path) -> bool:
    with file.open("rb") as start:
        return b'"body"' in start.read(100_000)


def _read(file: Path) -> IconifyCollection:
    if file.stat().st_size > MAX_BYTES:
        raise LogoError(f"{file} is larger than the limit of {MAX_BYTES // 10**6} MB for a collection.")
    try:
        return IconifyCollection.model_validate_json(file.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise LogoError(
            f"{file} is not an Iconify collection ({first_fault(error)}). "
            "For an annotation file, give the folder that holds it and its images."
        ) from None


def _all(collection: IconifyCollection, report: BuildReport) -> list[Item]:
    items = []
    for name in {**collection.icons, **collection.aliases}:
        if fault := _fault(collection, name):
            report.drop(fault, name)
        elif name not in collection.icons and collection.aliases[name].only_renames:
            report.drop("another name for an icon", name)
        elif collection.icon(name).hidden:
            report.drop("hidden in its collection", name)
        else:
            items.append(Item(name, _brand_of(name)))
    return items


def _listed(collection: IconifyCollection, folder: Path, report: BuildReport) -> list[Item]:
    items = []
    rows = {row.file_name: row for row in read_metadata(folder, need_text=False)}
    for name, row in rows.items():
        if fault := _fault(collection, name):
            report.drop(fault, name)
        else:
            items.append(_item(row))
    for name in collection.icons:
        if name not in rows:
            report.drop("no table or annotation names it", name)
    return items


def _item(row: MetadataRow) -> Item:
    return Item(
        row.file_name,
        _brand_of(row.brand) if row.brand == row.file_name else row.brand,  # Equal if the table gave none.
        logo_type=row.logo_type,
        text=row.text,
        label_source=row.label_source,
        family=row.family,
        fame=row.fame,
    )


def _fault(collection: IconifyCollection, name: str) -> str:
    try:
        collection.icon(name)
    except LogoError:
        return "no such icon"
    return ""


def _brand_of(name: str) -> str:
    """`slack` and `slack-icon` are one brand, and so share a split."""
    return _VARIANT.sub("", name).replace("-", " ") or name


def _draw(collection: IconifyCollection, name: str) -> bytes:
    try:
        return render_svg(icon_svg(collection.icon(name)).encode(), MAX_PIXELS, side=CANVAS)
    except (ValueError, OSError) as error:
        raise FileFault(name, f"cannot be drawn: {error}") from None


def _about(prefix: str, info: IconifyInfo | None, method: str) -> About:
    title = info.name if info else prefix
    licence, credit = "unknown", "Ask the publisher where the artwork comes from."
    if info:
        spdx = info.license.spdx.lower()
        licence = spdx if spdx in _HUB_LICENCES else "other"
        credit = escape_markdown(f"The artwork is {title}, by {info.author.name} ({info.license.title}).")
    return About(
        name="-".join(re.findall(r"\w+", title.lower())) or "icons",
        source=f"The images are drawn from the Iconify collection {escape_markdown(title)}, on one size of canvas.",
        licence=licence,
        credit=credit,
        method=method.strip(),
    )
