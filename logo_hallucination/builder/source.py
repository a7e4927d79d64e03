"""What a source lists, before any image is opened."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.manifest import About
from ..scoring.verdicts import LogoType

Box = tuple[int, int, int, int]  # Left, top, right and bottom. Right and bottom are just outside it.
Shares = tuple[float, float, float, float]  # The same, as shares of the image's width and height.


@dataclass(frozen=True, slots=True)
class Item:
    """One logo: a box in an image, or a whole image."""

    file: str
    brand: str
    box: Box | None = None
    size: tuple[int, int] | None = None  # Of the image that the box was drawn on, where the source says.
    logo_type: LogoType | None = None
    text: str | None = None  # None where the source gives no label.
    label_source: str = ""  # Where the source says who gave the label.
    family: str = ""
    fame: str = ""
    shares: Shares | None = None  # In place of `box`, where the source does not give the image's size.

    @property
    def name(self) -> str:
        corners = self.box or self.shares
        return f"{self.file} {[round(edge, 3) for edge in corners]}" if corners else self.file

    def box_in(self, width: int, height: int) -> Box | None:
        if not self.shares:
            return self.box
        left, top, right, bottom = self.shares
        return whole_pixels([left * width, top * height, right * width, bottom * height])


@dataclass(frozen=True)
class Boxes:
    """What the reader of one annotation format found."""

    kind: str
    title: str
    items: list[Item]
    used: Collection[str]  # The files that it read, or has reported.


@dataclass(frozen=True)
class Source:
    kind: str  # The rows' `source`.
    about: About
    items: list[Item]
    read: Callable[[str], bytes]  # An item's file. Thread-safe. Its LogoError starts with the name.
    taken_for: str  # What kind of source it seems to be, in words.
    used: Collection[str] = ()  # Besides the items' files. Any other file is reported as not used.


def whole_pixels(corners: Sequence[float]) -> Box | None:
    """None unless they are four numbers."""
    if len(corners) != 4 or not all(map(math.isfinite, corners)):
        return None
    left, top, right, bottom = map(round, corners)
    return left, top, right, bottom


def own_images(path: Path) -> About:
    return About(
        name=path.resolve().name.removesuffix(".zip"),
        source="The images come from the publisher's own folder of logos.",
        licence="unknown",
        credit="Ask the publisher where the images come from.",
        method="",
    )
