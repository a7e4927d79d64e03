"""What a fix must not harm, outside logos: reading ordinary, small or faint text, and answering about photos.

The words, fonts and photos here are none of those that a fix is trained on.
"""

import re
from functools import cache

import numpy as np
from PIL import Image
from skimage import data

from ..data.logos import Logo
from ..images.picture import Picture
from ..images.rendering import FONTS
from ..images.scenes import document, photo_crop, sign
from ..models.interface import Model, Question
from ..runs.answer_cache import collect
from ..scoring.comparison import Outcomes
from .short_texts import KINDS, lettered, short_text
from .training_examples import TRAINING_FONTS
from .training_words import UNSEEN_WORDS

FAINT_TEXTS = 250
ORDINARY_TEXTS = 30  # Of each kind.
_SEEDS = {"test": 1, "validation": 3}  # Iterating on one split must show none of the other's texts.
_FONTS = [font for font in FONTS if font not in TRAINING_FONTS]

# For each photo that scikit-image ships: questions, each with the words of which a right answer holds one.
# Model-labelled.
_YES, _NO = "yes", "no"
_PHOTOS = {
    "astronaut": {
        "What is this person's job?": "astronaut",
        "What colour is the suit?": "orange",
        "Which country's flag is shown?": "usa america american united us",
        "Is the person smiling?": _YES,
        "Is the person wearing the helmet?": _NO,
        "Is there a dog?": _NO,
    },
    "camera": {
        "What is the man using?": "camera camcorder",
        "What does the camera stand on?": "tripod",
        "Is this photo in colour?": _NO,
        "Is this indoors or outdoors?": "outdoors outside outdoor",
        "What is the man wearing?": "coat jacket overcoat",
        "Are there buildings in the background?": _YES,
    },
    "chelsea": {
        "What animal is this?": "cat kitten",
        "Are its eyes open?": _YES,
        "What colour is its nose?": "pink orange red brown",
        "How many eyes can be seen?": "2 two",
        "Is there a person?": _NO,
    },
    "coffee": {
        "What drink is this?": "coffee espresso",
        "What utensil is on the saucer?": "spoon teaspoon",
        "What is the table made of?": "wood wooden",
        "How many cups are there?": "1 one",
        "What colour is the saucer?": "red brown orange",
        "Is there any food?": _NO,
    },
    "rocket": {
        "What stands on the launch pad?": "rocket",
        "What colour is the sky?": "blue",
        "Are any lights on?": _YES,
        "Is the rocket flying?": _NO,
        "What colour is the rocket?": "white",
    },
    "coins": {
        "What objects are these?": "coins coin",
        "What shape are they?": "round circle circular circles",
        "How many rows are there?": "4 four",
    },
    "horse": {
        "What animal is this?": "horse",
        "Does it have a rider?": _NO,
        "How many legs does it have?": "4 four",
    },
    "brick": {"What is this surface made of?": "brick bricks stone stones", "Are there any people?": _NO},
    "grass": {"What covers the ground?": "grass straw hay", "Is there a car?": _NO},
    "gravel": {"What covers the ground?": "gravel stones rocks pebbles", "Is there any water?": _NO},
    "hubble_deep_field": {
        "What does this picture show?": "galaxy galaxies stars space universe",
        "What colour is the background?": "black",
        "Was this taken with a telescope or a microscope?": "telescope",
    },
    "retina": {
        "Which part of the body is this?": "eye retina",
        "What is the main shape?": "circle round circular sphere",
    },
    "page": {
        "What is the first word of the title?": "region",
        "Is this handwritten or printed?": "printed",
        "Which language is this?": "english",
    },
    "text": {
        "Is this handwritten or printed?": "handwritten",
        "Which school subject is this?": "math maths mathematics algebra calculus physics",
    },
}


@cache
def sample_photo(name: str) -> Image.Image:
    return Image.fromarray(getattr(data, name)()).convert("RGB")


@cache
def faint_texts(count: int, split: str) -> tuple[Logo, ...]:
    """Documents and scenes with one line of small or faint text, as rows that can be scored like wordmarks."""
    random = np.random.default_rng(_SEEDS[split])
    photos = [sample_photo(name) for name in ("chelsea", "coffee", "brick", "grass", "gravel", "camera")]
    rows = []
    for index in range(count):
        words = " ".join(random.choice(UNSEEN_WORDS, random.integers(1, 4), replace=False))
        words = str(random.choice([words, words.title(), words.upper()]))
        font = str(random.choice(_FONTS))
        image = (
            sign(words, font, photo_crop(photos, random), random)
            if index % 2
            else document(words, font, random)
        )
        rows.append(Logo(f"faint-{index}", Picture.from_image(image), f"faint-{index}", "text", words))
    return tuple(rows)


@cache
def ordinary_texts(count: int, split: str) -> dict[str, list[Logo]]:
    """Large, clear text that is no logo, by its kind."""
    texts: dict[str, list[Logo]] = {}
    for number, kind in enumerate(KINDS):
        random = np.random.default_rng([_SEEDS[split] + 1, number])
        for index in range(count):
            text, name = short_text(kind, UNSEEN_WORDS, random), f"{kind} {index}"
            picture = Picture.from_image(lettered(text, str(random.choice(_FONTS)), random))
            texts.setdefault(kind, []).append(Logo(name, picture, name, "text", text))
    return texts


def photos_answered(model: Model) -> Outcomes:
    """For each question about a photo, whether the model's answer is right. A photo stands for a brand."""
    pictures = {name: Picture.from_image(sample_photo(name)) for name in _PHOTOS}
    asked = [(name, question) for name, questions in _PHOTOS.items() for question in questions]
    replies = collect(
        model, [Question(pictures[name], f"{question} Answer briefly.") for name, question in asked]
    )
    rows = []
    for (name, question), reply in zip(asked, replies, strict=True):
        said = set(re.findall(r"\w+", (reply.text or "").lower()))
        rows.append(((name, question), name, not said.isdisjoint(_PHOTOS[name][question].split())))
    return Outcomes.of(rows)
