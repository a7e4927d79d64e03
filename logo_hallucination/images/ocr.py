"""What OCR reads in a picture: RapidOCR with the models in its wheel, so it needs no network."""

from dataclasses import astuple, dataclass
from functools import cache
from importlib.metadata import version
from string import ascii_lowercase, digits
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ..storage import digest, remembered
from .buckets import background
from .picture import Picture

SIDE = 384
MARGIN = 0.1  # Of the side. The detector misses lettering that touches the edge, as it does in a tight crop.
CACHE_FORMAT = 1
LEGIBLE = 0.5  # The confidence that a run of characters needs.
SURE_ALONE = 0.98  # And a lone character.
RULE_VERSION = 2  # Raise it when `read_words` would keep other words: cached answers depend on them.
LINE_HEIGHT = 48  # The recogniser's.
CHARACTERS = ascii_lowercase + digits


@dataclass(frozen=True)
class Word:
    """A run of text on one line. It may hold spaces."""

    text: str
    confidence: float
    box: tuple[int, int, int, int]  # Left, top, right and bottom, in the picture's pixels.


def read_words(picture: Picture, *, remember: bool = True) -> list[Word]:
    """The text in a picture, in reading order, without the characters that OCR imagines in a symbol."""
    return [word for word in read_everything(picture, remember=remember) if _is_text(word)]


def _is_text(word: Word) -> bool:
    """OCR takes nearly any shape for some character, a swoosh for 一, but seldom for two or with certainty."""
    characters = sum(sign.isalnum() for sign in word.text)
    return characters > 0 and word.confidence >= (LEGIBLE if characters > 1 else SURE_ALONE)


def read_everything(picture: Picture, *, side: int = SIDE, remember: bool = True) -> list[Word]:
    """All that OCR makes of a picture scaled to `side` pixels, however unsure. Thread-safe.

    The reading is cached on disk, unless `remember` is off.
    """

    def recognise() -> list[tuple[Any, ...]]:
        return [astuple(word) for word in _recognise(picture.image(), side)]

    key = digest(CACHE_FORMAT, engine_version(), side, picture.digest)
    found = remembered("ocr-readings", key, recognise) if remember else recognise()
    return [Word(text, score, tuple(box)) for text, score, box in found]


def character_chances(line: Image.Image) -> np.ndarray:
    """The chance of each of `CHARACTERS`, in either case, at each step along a grey line of `LINE_HEIGHT` pixels.

    A reading gives only the best guess, so this asks the recogniser itself.
    """
    recogniser = _engine()._load_rec_model()
    pixels = np.asarray(line.convert("RGB"), dtype=np.float32).transpose(2, 0, 1) / 127.5 - 1
    [chances] = recogniser.session(pixels[None])  # (steps, characters)
    return np.stack([chances[:, columns].sum(axis=1) for columns in _character_columns()], axis=1)


@cache
def _character_columns() -> list[list[int]]:
    column = _engine()._load_rec_model().postprocess_op.character.index
    return [list(map(column, {character, character.upper()})) for character in CHARACTERS]


def _recognise(image: Image.Image, side: int) -> list[Word]:
    margin = round(side * MARGIN)
    scale = (side - 2 * margin) / max(image.size)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    scaled = image.resize(size, Image.Resampling.BICUBIC)
    result = _engine()(ImageOps.expand(scaled, margin, background(scaled)))
    if getattr(result, "txts", None) is None:
        return []
    words = []
    for text, score, corners in zip(result.txts, result.scores, result.boxes, strict=True):
        corners = np.clip((corners - margin) / scale, 0, image.size).round().astype(int)
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        words.append(Word(text.strip(), float(score), (left, top, right, bottom)))
    return _in_reading_order(words)


def _in_reading_order(words: list[Word]) -> list[Word]:
    """RapidOCR starts a new line every 10 pixels, which splits a line of mixed sizes."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=_middle):
        if lines and _middle(word) < lines[-1][0].box[3] and word.box[1] < _middle(lines[-1][0]):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [word for line in lines for word in sorted(line, key=lambda word: word.box[0])]


def _middle(word: Word) -> float:
    return (word.box[1] + word.box[3]) / 2


@cache
def engine_version() -> str:
    return version("rapidocr")


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.text_score": 0.0,
            "Global.use_cls": False,  # It turns symmetric lettering upside down.
            "Det.limit_type": "max",
            # Callers run one picture on each core, and results then do not depend on the number of cores.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
