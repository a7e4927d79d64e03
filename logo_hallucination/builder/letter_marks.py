"""How likely a mark in which OCR reads no word is to be a letter after all.

OCR's best guess misses most stylised letters. Its fainter guesses still lean to the right one, which is nearly
always an initial of the brand. So the mark is shown to the recogniser in several ways, and the evidence is weighed.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps
from scipy.special import logit

from ..data.folder_layout import is_counter
from ..images.ocr import CHARACTERS, LINE_HEIGHT, Word, character_chances, engine_version
from ..images.picture import Picture
from ..images.rendering import text_mask
from ..storage import digest, remembered
from .mark_views import SIDE, mark_of, views

CACHE_FORMAT = 2
_LETTER_HEIGHT, _WIDEST_LETTER, _MARGIN, _GAP = 34, 44, 8, 4  # On the recogniser's line.
_NOT_A_RING = [character not in "o0" for character in CHARACTERS]


class Evidence(NamedTuple):
    initial_chance: float  # The log odds of an initial, in the two views that show one best.
    initial_rank: float  # The log of its place among all the letters and digits.
    any_character: (
        float  # The log odds of any of those, likewise. Every ring is an O, so that one is left out.
    )
    initial_read: float  # The confidence with which plain OCR read an initial.
    anything_read: float  # The log odds of the surest character that it read.
    even_strokes: float  # Mean depth of the ink over its greatest. A letter is drawn with one pen.
    outline_length: float  # Its log.
    stem: float  # The longest upright edge, over the mark's side.


class Regression(NamedTuple):
    weights: Evidence
    intercept: float


# From `python -m benchmarks.fit_labeller`. Where the name gives no initial, any character may be one.
NAMED = Regression(Evidence(0.198, -1.143, 0.339, 1.872, 0.336, 5.303, 0.936, 1.647), -8.664)
NAMELESS = Regression(Evidence(0.061, 0.0, 0.431, 0.545, 0.337, 3.36, 0.843, 1.638), -10.338)


def initials(brand: str) -> set[str]:
    """The Latin letters and digits that begin the words of a name: g and h for GitHub, and none for `img_0`."""
    if is_counter(brand):
        return set()
    unaccented = unicodedata.normalize("NFKD", brand).encode("ascii", "ignore").decode()
    return {word[0].lower() for word in re.findall(r"[A-Z][a-z]+|[A-Za-z]+|[0-9]+", unaccented)}


def letter_odds(picture: Picture, brand: str, readings: Sequence[list[Word]]) -> float:
    """The log odds that the mark is a letter."""
    weights, intercept = NAMED if initials(brand) else NAMELESS
    return float(np.dot(weights, evidence(picture, brand, readings)) + intercept)


def evidence(picture: Picture, brand: str, readings: Sequence[list[Word]]) -> Evidence:
    letters = initials(brand) or set(CHARACTERS)
    mark = mark_of(picture.image())
    key = digest(CACHE_FORMAT, engine_version(), picture.digest)
    chances = np.array(remembered("ocr-letters", key, lambda: list(map(_chances_in, views(mark)))))
    of_initials = chances[:, [character in letters for character in CHARACTERS]]  # (views, initials)
    likelier = np.count_nonzero(chances.max(axis=0) > of_initials.max())
    read = [word for words in readings for word in words if any(map(str.isalnum, word.text))]
    with_initial = [word for word in read if letters & set(word.text.lower())]
    pixels = mark.ink.astype(np.uint8)
    depth = cv2.distanceTransform(pixels, cv2.DIST_L2, 3)[mark.ink]
    contours, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return Evidence(
        initial_chance=_in_the_best_two_views(of_initials),
        initial_rank=math.log1p(likelier),
        any_character=_in_the_best_two_views(chances[:, _NOT_A_RING]),
        initial_read=max((word.confidence for word in with_initial), default=0),
        anything_read=_log_odds(max((word.confidence for word in read), default=0)),
        even_strokes=float(depth.mean() / depth.max()),
        outline_length=math.log(sum(map(len, contours))),
        stem=max(map(_longest_upright, contours)) / SIDE,
    )


def _in_the_best_two_views(chances: np.ndarray) -> float:
    return _log_odds(np.sort(chances.max(axis=1))[-2:].mean())


def _log_odds(chance: float) -> float:
    return float(logit(np.clip(chance, 1e-3, 1 - 1e-3)))


def _longest_upright(contour: np.ndarray) -> int:
    corners = cv2.approxPolyDP(contour, 1, True)[:, 0]
    across, down = np.abs(corners - np.roll(corners, 1, axis=0)).T
    return int(down[across <= 1].max(initial=0))


def _chances_in(view: Image.Image) -> list[float]:
    """Alone, a mark is mostly read as an ideograph. Latin company makes the recogniser name a letter."""
    width = np.clip(round(_LETTER_HEIGHT * view.width / view.height), 1, _WIDEST_LETTER)
    line = _line(view.resize((width, _LETTER_HEIGHT), Image.Resampling.LANCZOS), _company())
    steps = character_chances(line)
    over_the_mark = math.ceil(len(steps) * (_MARGIN + width) / line.width)
    return steps[:over_the_mark].max(axis=0).tolist()


@cache
def _company() -> Image.Image:
    return text_mask("OO", "DejaVuSans-Bold", 44).resize((56, _LETTER_HEIGHT))


def _line(*masks: Image.Image) -> Image.Image:
    line = Image.new("L", (sum(mask.width + _GAP for mask in masks) + 2 * _MARGIN, LINE_HEIGHT))
    left = _MARGIN
    for mask in masks:
        line.paste(mask, (left, (LINE_HEIGHT - _LETTER_HEIGHT) // 2))
        left += mask.width + _GAP
    return ImageOps.invert(line)
