"""Pictures that need no fixing, whose visual tokens an update must leave nearly as they are.

Nothing else bounds an update's size. Without them it grows to over half of a token's length, and garbles
small text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import numpy as np
from PIL import ImageChops

from ..images.picture import Picture
from ..images.scenes import document, photo_crop, sign
from .training_examples import TrainingExample, any_font, training_photos
from .training_words import common_words, phrase

_ORDINARY = ("ordinary picture", "short text", "small text")
_LOGOS = ("logo with text", "redrawn logo with text")
_EXAMPLES_A_CROWDED_PICTURE = 16


@dataclass(frozen=True)
class Anchors:
    pictures: list[Picture]
    weight: float  # Of their drift, in the loss.


def anchors_for(examples: Sequence[TrainingExample], seed: int) -> list[Anchors]:
    """Logos are held more loosely, since they look like the knock-offs whose reading has to change."""
    crowded = islice(_crowded_pictures(seed), len(examples) // _EXAMPLES_A_CROWDED_PICTURE)
    groups = [
        Anchors([*crowded, *(each.picture for each in examples if each.kind in _ORDINARY)], weight=20),
        Anchors([each.picture for each in examples if each.kind in _LOGOS], weight=4),
    ]
    return [group for group in groups if group.pictures]


def _crowded_pictures(seed: int) -> Iterator[Picture]:
    """Pages and scenes full of small or faint text. They need no labels, so their lines may overlap."""
    random, words, photos = np.random.default_rng(seed), common_words(), training_photos()
    while True:
        count = random.integers(1, 10)
        lines = [(phrase(words, random.integers(1, 5), random), any_font(random)) for _ in range(count)]
        if random.random() < 0.5:
            image = reduce(ImageChops.darker, (document(text, font, random) for text, font in lines))
        else:
            image = photo_crop(photos, random)
            for text, font in lines:
                image = sign(text, font, image, random)
        yield Picture.from_image(image)
