"""From a source's items to a sample of distinct, usable crops."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
from PIL import Image

from ..errors import FileFault
from ..images.image_files import open_image
from ..images.picture import Picture
from ..parallel import in_threads
from ..storage import digest
from .report import BuildReport
from .review_folder import Candidate, ReviewFolder
from .source import Box, Item, Source

MIN_SIDE, MAX_SIDE = 16, 1024  # Pixels. A smaller crop is dropped, and a larger one is scaled down.
SAME_BOX = 0.7  # Intersection over union.
THUMBNAIL = 12  # Pixels a side.
SAME_THUMBNAIL = 16  # Of 255, in every pixel.
COMPARED = 500  # A crop is compared with this many earlier ones of its brand, so time stays linear.


@dataclass(frozen=True)
class Crop:
    candidate: Candidate
    thumbnail: np.ndarray


def sample_crops(
    source: Source, review: ReviewFolder, report: BuildReport, size: int | None, seed: int
) -> Iterator[Candidate]:
    """Up to `size` logos. Brands take turns, and each dropped logo is made up for by a later one."""
    items = _across_brands(source.items, seed)
    seen, kept = _Seen(), 0
    report.not_sampled = len(items)
    for item, cropped in zip(items, in_threads(partial(crop, source, review), items), strict=True):
        report.not_sampled -= 1
        if reason := cropped if isinstance(cropped, str) else seen.repeats(cropped):
            report.drop(reason, item.name)
        elif isinstance(cropped, Crop):
            yield cropped.candidate
            kept += 1
            if kept == size:
                return


def crop(source: Source, review: ReviewFolder, item: Item) -> Crop | str:
    """Cut out one logo and keep its picture, or say why it is unusable."""
    try:
        content = source.read(item.file)
        image = open_image(content, item.file)
    except FileFault as error:
        return f"it {error.fault}"
    if item.size not in (None, image.size):
        return "its annotation describes an image of another size"
    box = item.box_in(*image.size)
    left, top, right, bottom = box or (0, 0, *image.size)
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, image.width), min(bottom, image.height)
    if min(right - left, bottom - top) < MIN_SIDE:
        return f"under {MIN_SIDE} pixels wide or high"
    image = image.crop((left, top, right, bottom))
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    if np.ptp(image.getextrema(), axis=1).max() < 8:
        return "blank"
    picture = Picture.from_image(image)
    review.keep(picture)
    file_sha256 = hashlib.sha256(content).hexdigest()
    key = digest(file_sha256, box)[:32]
    slug = "-".join(re.findall(r"[^\W_]+", item.brand.casefold())) or "logo"
    candidate = Candidate(
        id=f"{slug}-{key[:12]}" if box else item.file,
        key=key,
        brand=item.brand,
        image_digest=picture.digest,
        source=source.kind,
        file_sha256=file_sha256,
        box=box,
        logo_type=item.logo_type,
        text=item.text,
        label_source="" if item.text is None else item.label_source or "metadata",
        family=item.family,
        fame=item.fame,
    )
    return Crop(candidate, np.asarray(image.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX)))


def _across_brands(items: Sequence[Item], seed: int) -> list[Item]:
    """Every brand's first logo, then every brand's second."""
    turns: dict[str, Iterator[int]] = defaultdict(count)
    # Without the file's folders, so that a zip and the folder that it unpacks to give one sample.
    shuffled = sorted(
        items,
        key=lambda item: digest(seed, item.brand, item.file.rpartition("/")[2], item.box or item.shares),
    )
    return sorted(shuffled, key=lambda item: (next(turns[item.brand]), digest(seed, item.brand)))


class _Seen:
    def __init__(self) -> None:
        self._pixels: set[str] = set()
        self._boxes: dict[str, list[Box]] = defaultdict(list)
        self._thumbnails: dict[tuple[str, str | None], list[np.ndarray]] = defaultdict(list)

    def repeats(self, cropped: Crop) -> str:
        """How this crop repeats an earlier one. If it does not, it is remembered."""
        logo = cropped.candidate
        if logo.image_digest in self._pixels:
            return "duplicate"
        # Variant folders repeat an image, with its box drawn anew.
        if logo.box and any(_overlap(logo.box, box) >= SAME_BOX for box in self._boxes[logo.file_sha256]):
            return "duplicate"
        earlier = self._thumbnails[logo.brand, logo.text]
        if earlier:
            distances = np.abs(np.array(earlier, np.int16) - cropped.thumbnail).max(axis=(1, 2, 3))
            if distances.min() <= SAME_THUMBNAIL:
                return "near duplicate"
        self._pixels.add(logo.image_digest)
        if logo.box:
            self._boxes[logo.file_sha256].append(logo.box)
        earlier.append(cropped.thumbnail)
        del earlier[:-COMPARED]
        return ""


def _overlap(first: Box, second: Box) -> float:
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (sum((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)) - shared)
