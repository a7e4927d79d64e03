"""The colour and shape buckets of the paper's Table 6."""

import numpy as np
from PIL import Image

from .rendering import Color

COLORS = ("black-white", "silver", "red", "yellow", "green", "blue")
OTHER_COLOR = "other"  # Purples and pinks, for which the paper has no bucket.
SHAPES = ("circle", "square", "triangle", "irregular")

BUCKETS_VERSION = 1  # Raise it when the same image would get another bucket.

_HUE_BELOW = ((15, "red"), (75, "yellow"), (165, "green"), (255, "blue"), (345, OTHER_COLOR), (361, "red"))


def background(image: Image.Image) -> Color:
    """The median colour of the image's border."""
    pixels = np.asarray(image)
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    red, green, blue = np.sort(border, axis=0)[len(border) // 2].tolist()
    return red, green, blue


def foreground(image: Image.Image) -> np.ndarray:
    """The logo's own pixels: those that differ from the background, or all of a flat image."""
    difference = [min(abs(value - level), 255) for level in background(image) for value in range(256)]
    red, green, blue = (np.asarray(band) for band in image.point(difference).split())
    differs = np.maximum(np.maximum(red, green), blue) > 40
    return differs if differs.any() else ~differs


def color_bucket(image: Image.Image) -> str:
    """The bucket of the largest of three colour clusters."""
    import cv2

    small = _shrunk(image, 64)
    hue, saturation, value = np.asarray(small.convert("HSV"))[foreground(small)].T / 255
    angle = 2 * np.pi * hue
    # In the HSV cone hue is an angle, and counts for nothing in greys and blacks.
    cone = np.stack([saturation * value * np.cos(angle), saturation * value * np.sin(angle), value], axis=1)
    largest = np.ones(len(cone), bool)
    if len(cone) > 3:
        cv2.setRNGSeed(1)  # Each thread has its own generator.
        stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 10, 0.01)
        unused = np.empty(0, np.int32)
        labels = cv2.kmeans(cone.astype(np.float32), 3, unused, stop, 1, cv2.KMEANS_PP_CENTERS)[1].ravel()
        largest = labels == np.bincount(labels.astype(int)).argmax()
    x, y, brightness = cone[largest].mean(axis=0)
    if brightness < 0.2:
        return "black-white"
    if saturation[largest].mean() < 0.2:
        return "black-white" if brightness > 0.9 else "silver"
    degrees = np.degrees(np.arctan2(y, x)) % 360
    return next(name for bound, name in _HUE_BELOW if degrees < bound)


def shape_bucket(image: Image.Image) -> str:
    """The bucket of the silhouette's largest contour. A logo in scattered pieces is irregular."""
    import cv2

    ink = foreground(_shrunk(image, 256)).astype(np.uint8)
    # Closing thin gaps keeps a square that is cut into triangles a square.
    gap = max(ink.shape) // 48 * 2 + 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (gap, gap))
    silhouette = cv2.morphologyEx(np.pad(ink, gap), cv2.MORPH_CLOSE, disc)
    contours, _ = cv2.findContours(silhouette, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    contour = max(contours, key=cv2.contourArea)
    if cv2.contourArea(contour) <= 2 / 3 * sum(map(cv2.contourArea, contours)):
        return "irregular"
    if _is_round(contour[:, 0], cv2.moments(contour)):
        return "circle"
    corners = cv2.approxPolyDP(contour, 0.02 * cv2.arcLength(contour, True), True)[:, 0].astype(float)
    if cv2.contourArea(corners.astype(np.float32)) < 2 / 3 * cv2.contourArea(contour):
        return "irregular"  # The tolerance is wider than a long line of lettering, and has lost its outline.
    if len(corners) == 3:
        return "triangle"
    return "square" if len(corners) == 4 and _has_right_angles(corners) else "irregular"


def _shrunk(image: Image.Image, side: int) -> Image.Image:
    """Picking pixels, unlike averaging them, makes no new colours."""
    scale = min(side / max(image.size), 1)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.NEAREST)


def _is_round(points: np.ndarray, moments: dict[str, float]) -> bool:
    """Whether the contour fills 90% of the ellipse that encloses it, with an aspect ratio under 1.5."""
    area = moments["m00"]
    if not area:
        return False
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area
    variances, axes = np.linalg.eigh(spread)
    if variances[1] >= 1.5**2 * variances[0]:
        return False
    offsets = (points - [moments["m10"] / area, moments["m01"] / area]) @ axes
    squared_radius = (offsets**2 / variances).sum(axis=1).max()
    return bool(area >= 0.9 * np.pi * squared_radius * np.sqrt(variances.prod()))


def _has_right_angles(corners: np.ndarray) -> bool:
    sides = np.roll(corners, 1, axis=0) - corners
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    cosines = (sides * np.roll(sides, 1, axis=0)).sum(axis=1)
    return bool((np.abs(cosines) <= np.sin(np.radians(15))).all())
