"""A second opinion on whether a mark holds text: a linear probe on SigLIP's embedding and on OCR's odds.

SigLIP sees what OCR cannot: curved lettering, other scripts, and letters that are drawn as ribbons or shapes.
"""

import threading
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from ..errors import LogoError
from ..images.picture import Picture
from ..models.local.downloads import download
from ..storage import digest, remembered

MODEL = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"  # The weights were fitted on this one.
WEIGHTS_FILE = "letter_probe.json"  # From `python -m benchmarks.fit_labeller`.


class ProbeWeights(BaseModel):
    intercept: float
    ocr_odds: float
    embedding: list[float]


class LetterProbe:
    """Thread-safe. The model is loaded only for a picture whose embedding is not in the cache."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._turn = threading.Lock()  # One picture keeps every core busy.

    def log_odds(self, picture: Picture, ocr_odds: float) -> float:
        weights = _weights()
        seen = float(np.dot(weights.embedding, self.embedding(picture)))
        return weights.intercept + weights.ocr_odds * ocr_odds + seen

    def embedding(self, picture: Picture) -> list[float]:
        """Of length 1."""
        return remembered("embeddings", digest(MODEL, REVISION, picture.digest), lambda: self._embed(picture))

    def _embed(self, picture: Picture) -> list[float]:
        image = picture.image()
        with self._turn:
            processor, tower = _loaded(self._folder)
            [embedding] = tower(**processor(images=image, return_tensors="pt")).pooler_output
        return (embedding / embedding.norm()).tolist()


def open_probe(tell: Callable[[str], None]) -> LetterProbe | None:
    """None on a machine that has no copy of the model and cannot fetch one, since `build` works offline."""
    tell(f"{MODEL} helps to tell symbols from letters. It is downloaded once (0.8 GB).")
    try:
        return LetterProbe(download(MODEL, REVISION))
    except LogoError as reason:
        tell(f"{reason} OCR decides alone, so it holds more logos for review and misses more letters.")
        return None


@cache
def _weights() -> ProbeWeights:
    return ProbeWeights.model_validate_json(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())


@cache
def _loaded(folder: Path) -> tuple[Any, Any]:
    from transformers import AutoImageProcessor, SiglipVisionModel

    from ..models.local.checkpoint import no_progress_bars

    class Tower(SiglipVisionModel):
        _keys_to_ignore_on_load_unexpected = ["text_model", "logit_"]  # noqa: RUF012

    with no_progress_bars():
        return AutoImageProcessor.from_pretrained(folder), Tower.from_pretrained(folder).requires_grad_(False)
