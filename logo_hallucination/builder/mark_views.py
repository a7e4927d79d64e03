"""The places where a letter may hide in a mark, each as a grey image in which the ink is white."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import binary_fill_holes

from ..images.buckets import background, foreground
from ..images.rendering import fitted

SIDE = 128  # Of a mark, in pixels. The widths below are of this.
_PADDING = 25
_FRAME = 12  # Taking this off the outside removes a frame.
_GAP = 15  # Closing gaps this wide joins a letter that is drawn in stripes or pieces.
_FRINGE = 2  # Here the colours are mixed with the background's.
_RIM = (0.15, 0.3)  # Of the way in to the middle. A tile has its own colour here, past any border.


class Mark(NamedTuple):
    """A logo at `SIDE` pixels, with background all round it."""

    ink: np.ndarray
    colors: np.ndarray


def mark_of(image: Image.Image) -> Mark:
    ink = Image.fromarray(foreground(image)).convert("L")
    box = ink.getbbox()
    levels = np.asarray(fitted(ink.crop(box), SIDE))
    colors = ImageOps.expand(fitted(image.crop(box), SIDE), _PADDING, background(image))
    return Mark(np.pad(levels >= levels.max() / 2, _PADDING), np.asarray(colors, dtype=np.float32))


def views(mark: Mark) -> list[Image.Image]:
    """The mark in shades and in solid ink, then each other view that holds more than a speck."""
    ink = mark.ink
    depth = _depth_in_hull(ink)
    tone = _one_of_two_tones(mark.colors, depth)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_GAP, _GAP))
    parts = [
        ink & (depth > _FRAME),
        binary_fill_holes(ink),  # A letter that is drawn in outline.
        cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_CLOSE, disc) > 0,
        max(_islands(tone, depth), _islands(~tone, depth), key=np.count_nonzero),
        _figure_on_tile(tone, depth),
    ]
    parts = [part for part in parts if part.sum() > max(0.02 * ink.sum(), 40)]
    return [_shades(mark), *map(_cropped, [ink, *parts])]


def _cropped(part: np.ndarray) -> Image.Image:
    view = Image.fromarray(part).convert("L")
    return view.crop(view.getbbox())


def _shades(mark: Mark) -> Image.Image:
    """How far each pixel's colour is from the background's."""
    distance = np.linalg.norm(mark.colors - mark.colors[0, 0], axis=2)
    return Image.fromarray(_stretched(distance)).crop(Image.fromarray(mark.ink).getbbox())


def _stretched(values: np.ndarray) -> np.ndarray:
    return (255 * (values - values.min()) / max(np.ptp(values), 1)).astype(np.uint8)


def _depth_in_hull(ink: np.ndarray) -> np.ndarray:
    pixels = ink.astype(np.uint8)
    hull = cv2.fillConvexPoly(np.zeros_like(pixels), cv2.convexHull(cv2.findNonZero(pixels)), (1,))
    return cv2.distanceTransform(hull, cv2.DIST_L2, 3)


def _one_of_two_tones(colors: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Split the colours in two, along the axis on which those in the middle of the mark differ most."""
    middle = depth > 0.25 * depth.max()
    _, axes = np.linalg.eigh(np.cov(colors[middle].T, bias=True))
    levels = _stretched(colors @ axes[:, -1])
    threshold, _ = cv2.threshold(levels[middle], 0, 255, cv2.THRESH_OTSU)
    return levels > threshold


def _islands(tone: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """The pieces of one tone that keep away from the edge."""
    inside = tone & (depth > _FRINGE)
    _, pieces = cv2.connectedComponents(inside.astype(np.uint8))
    at_the_edge = pieces[inside & (depth <= _RIM[0] * depth.max())]
    return inside & ~np.isin(pieces, at_the_edge)


def _figure_on_tile(tone: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Whatever differs from the rim, even if it runs out to the edge."""
    way_in = depth / depth.max()
    rim = (way_in > _RIM[0]) & (way_in < _RIM[1])
    figure = ~tone if 2 * np.count_nonzero(tone[rim]) > np.count_nonzero(rim) else tone
    return figure & (way_in > 0.2)
