"""Propose a logo's type and text from OCR, geometry and its brand's name. What is doubtful is held, not guessed."""

from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein
from scipy.special import expit

from ..images.ocr import LEGIBLE, Word, read_everything
from ..images.picture import Picture
from ..scoring.matching import holds_name, normalise
from ..scoring.verdicts import LogoType
from .letter_marks import initials, letter_odds
from .letter_probe import LetterProbe

# Real lettering reads the same at every size. What OCR imagines in a symbol changes with the size.
SIDES = (384, 256, 160)
CERTAIN = 0.99
SURE = 0.9
FAIRLY_SURE = 0.7  # Enough for a reading that the brand's name bears out.
NEAR_NAME = 0.6  # A reading this like the name, yet not the name, is most often a misreading of it.
MAYBE_LETTER = 0.01  # A mark with this chance of being a letter is not accepted as a symbol.
MAYBE_LETTER_BY_OCR = 0.035  # Without the probe. OCR alone is seldom surer than that.
SURELY_LETTER = 0.9  # With this chance, it may be accepted as a monogram.
WIDEST_SYMBOL = 1.8  # Width over height. A wider mark may be a wordmark that OCR cannot see.
MARK_SHARE = 0.06  # Of the outline, away from the lettering. With more, there is a graphic mark.

Reading = list[Word]


@dataclass(frozen=True)
class Proposal:
    """A label to accept if `doubt` is empty. Otherwise `text` is only a start for the person who reviews it."""

    logo_type: LogoType
    text: str
    doubt: str = ""


def propose(picture: Picture, brand: str, probe: LetterProbe | None) -> Proposal:
    """The brand's name only ever confirms or questions what is seen: no letter of a label is taken from it."""
    readings = read_at_every_size(picture)
    outline = outline_of(picture)
    if shows_lettering(readings):
        return _as_lettering(picture, brand, [_legible(words) for words in readings], outline)
    return _as_mark(picture, brand, readings, outline, probe)


def read_at_every_size(picture: Picture) -> list[Reading]:
    return [read_everything(picture, side=side) for side in SIDES]


def shows_lettering(readings: list[Reading]) -> bool:
    """Round shapes are often read as a few digits, so only Latin letters count without being sure."""
    for words in readings:
        for word in _legible(words):
            latin = sum(sign.isascii() and sign.isalpha() for sign in word.text)
            if latin > 1 or (len(normalise(word.text)) > 1 and word.confidence >= SURE):
                return True
    return False


def shows_a_character(readings: list[Reading]) -> bool:
    return any(word.confidence >= CERTAIN and word.text.isalnum() for word in chain(*readings))


def is_wide(outline: np.ndarray) -> bool:
    _, _, width, height = cv2.boundingRect(outline)
    return width > WIDEST_SYMBOL * height


def stylisation(picture: Picture, text: str) -> float:
    """How badly OCR reads a known text: from 0 (right and sure at every size) to 1."""
    scores = []
    for words in read_at_every_size(picture):
        likeness = Levenshtein.normalized_similarity(normalise(_joined(words)), normalise(text))
        scores.append(likeness * _confidence(words))
    return 1 - sum(scores) / len(scores)


def _as_mark(
    picture: Picture, brand: str, readings: list[Reading], outline: np.ndarray, probe: LetterProbe | None
) -> Proposal:
    if not outline.any():
        return Proposal("symbol", "", "nothing stands out from the background")
    if is_wide(outline):
        return Proposal("symbol", "", "as wide as a wordmark, but nothing was read")
    odds = letter_odds(picture, brand, readings)
    chance = expit(probe.log_odds(picture, odds) if probe else odds)
    text = _joined(max(readings, key=_confidence))
    steady = all(normalise(_joined(words)) == normalise(text) for words in readings)
    if steady and chance >= SURELY_LETTER and text.lower() in initials(brand):
        return Proposal("monogram", text)
    if shows_a_character(readings) or chance >= (MAYBE_LETTER if probe else MAYBE_LETTER_BY_OCR):
        return Proposal("monogram", text if text.isalnum() else "", "may be a letter")
    return Proposal("symbol", "")


def _as_lettering(picture: Picture, brand: str, readings: list[Reading], outline: np.ndarray) -> Proposal:
    bare = [_without_strays(words, brand) for words in readings]
    named = [words for words in bare if normalise(_joined(words)) == normalise(brand) != ""]
    if len(named) > 1:
        words, doubt = named[0], ""
    else:
        words, doubt = next(filter(None, readings)), _doubt_about(readings, brand)
    text = _joined(words)
    marked = _mark_share(outline, words) > MARK_SHARE or _leads_with_mark(picture, outline, text)
    return Proposal("hybrid" if marked else "text", text, doubt)


def _without_strays(words: Reading, brand: str) -> Reading:
    """A reading without what OCR makes of a graphic mark: a lone character, or a sign stuck to the name."""
    kept = []
    for word in words:
        foreign = "".join(
            sign for sign in word.text if not sign.isascii() and sign.lower() not in brand.lower()
        )
        parts = word.text.strip(foreign).split()
        parts = [part for part in parts if len(part) > 1 or holds_name(brand, part)]
        if parts:
            kept.append(replace(word, text=" ".join(parts)))
    return kept


def _doubt_about(readings: list[Reading], brand: str) -> str:
    """Why a reading that is not just the brand's name cannot be accepted, if it cannot."""
    large, medium, small = readings
    text = _joined(large)
    read, name = normalise(text), normalise(brand)
    if not large or read != normalise(_joined(medium)):
        return "reads differently at another size"
    if any(len(normalise(part)) == 1 for part in text.split()):
        return "a lone character may be the graphic mark"
    in_name, has_name = holds_name(brand, text), holds_name(text, brand)
    shares_words = in_name or has_name
    differs_by_a_sign = in_name and has_name and read != name  # An accent is missed, or an arrow read as >.
    differs_by_letters = not shares_words and Levenshtein.normalized_similarity(read, name) >= NEAR_NAME
    if differs_by_a_sign or differs_by_letters:
        return "nearly the brand's name, so it may be misread"
    abbreviates = read[:1] == name[:1] and LCSseq.similarity(read, name) == len(read)
    borne_out = (shares_words or abbreviates) and read == normalise(_joined(small))
    if _confidence(large + medium) < (FAIRLY_SURE if borne_out else SURE):
        return "OCR is unsure of the text"
    if not borne_out and not any(sign.isalpha() for sign in read):
        return "digits alone may be the graphic mark"
    return ""


def _legible(words: Reading) -> Reading:
    return [word for word in words if word.confidence >= LEGIBLE]


def _confidence(words: Reading) -> float:
    return min((word.confidence for word in words), default=0)


def _joined(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def outline_of(picture: Picture) -> np.ndarray:
    """Edges, not ink: a filled tile then weighs no more than its border."""
    return cv2.Canny(cv2.GaussianBlur(np.asarray(picture.image()), (3, 3), 0), 60, 150)


def _mark_share(outline: np.ndarray, words: list[Word]) -> float:
    """The share of the outline that is neither lettering nor a plain frame round it."""
    inked = outline.copy()
    middles = [
        ((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in (w.box for w in words)
    ]
    closed = cv2.dilate(outline, np.ones((3, 3), np.uint8))
    for contour in cv2.findContours(closed, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        convex = cv2.contourArea(contour) > 0.97 * cv2.contourArea(cv2.convexHull(contour))
        if convex and all(cv2.pointPolygonTest(contour, middle, False) > 0 for middle in middles):
            cv2.drawContours(inked, [contour], -1, (0,), thickness=7)
    total = int(np.count_nonzero(inked))
    for left, top, right, bottom in (word.box for word in words):
        inked[top : bottom + 1, left : right + 1] = 0
    return int(np.count_nonzero(inked)) / max(total, 1)


def _leads_with_mark(picture: Picture, outline: np.ndarray, text: str) -> bool:
    """OCR's box often swallows a mark before the name. It is a mark if cutting it off changes no letter."""
    columns = np.flatnonzero(outline.any(axis=0))
    gaps = np.diff(columns[: len(columns) // 2])
    if not gaps.size or gaps.max() < 3:
        return False
    cut = int(columns[gaps.argmax()] + gaps.max() // 2)
    if np.count_nonzero(outline[:, :cut]) <= MARK_SHARE * np.count_nonzero(outline):
        return False
    image = picture.image()
    rest = Picture.from_image(image.crop((cut, 0, image.width, image.height)))
    return normalise(_joined(_legible(read_everything(rest, side=SIDES[1])))) == normalise(text)
