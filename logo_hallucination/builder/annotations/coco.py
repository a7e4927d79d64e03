"""COCO: one JSON file of images, categories and boxes, or one for each split."""

import codecs
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from ...errors import LogoError
from ...records import first_fault
from ..report import BuildReport
from ..source import Boxes, Item, whole_pixels
from ..source_files import Files
from .pairing import NO_IMAGE, ImageIndex

MAX_JSON_BYTES = 500_000_000


class _Record(BaseModel, coerce_numbers_to_str=True):
    """Ids may be numbers or text, and a brand may be called 76."""


class _Image(_Record):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class Category(_Record):
    id: str
    name: str


class _Annotation(_Record):
    image_id: str
    category_id: str | None = None
    bbox: list[float] | None = None  # Left, top, width and height.
    iscrowd: bool | None = None
    attributes: Any = None


class _Coco(_Record):
    images: list[_Image]
    categories: list[Category] = []
    annotations: list[_Annotation] = []


def read_coco(files: Files, report: BuildReport) -> Boxes | None:
    """None where no file is COCO's."""
    items: list[Item] = []
    used: set[str] = set()
    index = None
    for name in files.ending_in(".json"):
        coco = _parsed(files, name)
        if coco and any(annotation.bbox for annotation in coco.annotations):  # Not a file of captions.
            index = index or ImageIndex(files.images, files.ending_in(".json"))
            found = list(_boxes(coco, name, index, report))
            items += found
            used |= {name, *(item.file for item in found)}
    return Boxes("coco", "COCO", items, used) if used else None


def _parsed(files: Files, name: str) -> _Coco | None:
    content = files.read(name, MAX_JSON_BYTES).removeprefix(codecs.BOM_UTF8)
    words = content.replace(b"\0", b"")  # So that UTF-16 is refused, and not passed over.
    if b'"image_id"' not in words and not (b'"images"' in words and b'"file_name"' in words):
        return None
    try:
        return _Coco.model_validate_json(content)
    except ValidationError as error:
        if content.lstrip().startswith(b"["):  # A model's detections, which name no files.
            return None
        raise LogoError(f"{name} is not a whole COCO file in UTF-8: {first_fault(error)}.") from None


def _boxes(coco: _Coco, name: str, index: ImageIndex, report: BuildReport) -> Iterator[Item]:
    images, categories = _by_id(coco.images, name, "images"), _by_id(coco.categories, name, "categories")
    paths = {image.id: index.find(image.file_name, name) for image in images.values()}
    for image in images.values():
        if not paths[image.id]:
            report.drop(NO_IMAGE, f"{name}: {image.file_name}")
    for number, annotation in enumerate(coco.annotations):
        category = categories.get(annotation.category_id or "")
        brand = " ".join(category.name.split()) if category else ""
        box = whole_pixels(_corners(annotation.bbox or []))
        if not (box and brand and annotation.image_id in images):
            report.drop("broken box", f"{name} #{number}")
        elif annotation.iscrowd:
            report.drop("a crowd of logos", f"{name} #{number}")
        elif isinstance(annotation.attributes, dict) and annotation.attributes.get("rotation"):  # CVAT's.
            report.drop("rotated box", f"{name} #{number}")
        elif path := paths[annotation.image_id]:
            image = images[annotation.image_id]
            yield Item(
                path, brand, box, (image.width, image.height) if image.width and image.height else None
            )


def _corners(bbox: Sequence[float]) -> list[float]:
    if len(bbox) != 4:
        return []
    left, top, width, height = bbox
    return [left, top, left + width, top + height]


def _by_id[Listed: (_Image, Category)](records: Sequence[Listed], name: str, kind: str) -> dict[str, Listed]:
    by_id: dict[str, Listed] = {}
    for record in records:
        if by_id.setdefault(record.id, record) != record:
            raise LogoError(f"{name} gives two {kind} the id {record.id}, so its boxes could mean either.")
    return by_id
