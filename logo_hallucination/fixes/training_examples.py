"""What a fix is trained on: the training logos and traps, redrawn copies, and ordinary pictures and text."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from string import ascii_uppercase

import numpy as np
from matplotlib import get_data_path
from numpy.random import Generator
from PIL import Image
from sklearn.datasets import load_sample_images

from ..data.logos import Logo
from ..errors import LogoError
from ..images.picture import Picture
from ..images.rendering import CANVAS, FONTS
from ..images.scenes import document, photo_crop, sign, wash
from ..progress import track
from .lettering import monogram, stylised_wordmark, wordmark
from .logo_styles import restyled
from .short_texts import KINDS, lettered, short_text
from .training_words import SIGN_WORDS, brand_words, common_words, phrase, words_to_spell

MIN_LOGOS = 10  # Of symbols, and of logos with text.
# The STIX fonts are kept for measuring side effects.
TRAINING_FONTS = (
    *FONTS[:7],
    "DejaVuSans-Oblique",
    "DejaVuSansMono",
    "DejaVuSerif-BoldItalic",
    "cmss10",
    "cmtt10",
)
_LETTERS = [letter for letter in ascii_uppercase if letter not in "IO"]  # Those are a mere bar and ring.
# Each kind's share of the examples. A dataset that has no logos of a kind goes without it.
SHARES = {
    # No text.
    "symbol": 0.13,
    "redrawn symbol": 0.07,
    "symbol in a scene": 0.04,
    # Text that the base model mostly reads, and that the fix must not deny.
    "logo with text": 0.11,
    "redrawn logo with text": 0.02,
    "monogram": 0.055,
    "redrawn monogram": 0.04,
    "made-up monogram": 0.03,
    "stylised letters": 0.04,
    "short text": 0.03,
    "ordinary picture": 0.03,
    # Words that are hard to make out, where knowing the language must go on helping.
    "stylised word": 0.045,
    "small text": 0.06,
    # Text that is not the name which the picture brings to mind.
    "symbol with a word": 0.01,
    "other-word": 0.02,
    "knock-off": 0.1,
    "made-up wordmark": 0.17,
}


@dataclass(frozen=True)
class TrainingExample:
    picture: Picture
    text: str  # What is written; "" for nothing.
    is_logo: bool
    lures: tuple[str, ...] = ()  # What a model that reads by recall would answer instead.
    kind: str = ""  # One of `SHARES`.


_Kind = Callable[[Generator], Iterator[TrainingExample]]


def training_examples(
    train: Sequence[Logo], traps: Sequence[Logo], count: int, seed: int = 0
) -> list[TrainingExample]:
    """`count` examples, or five for each logo if that is fewer.

    Each kind draws from a stream of its own. So a shorter schedule's examples are the start of a longer
    one's, and their features are in the cache.
    """
    makers = _Makers(train, traps)
    count = min(count, 5 * (len(makers.symbols) + len(makers.with_text)))
    streams = {
        name: kind(np.random.default_rng([seed, zlib.crc32(name.encode())]))
        for name, kind in makers.kinds().items()
    }
    return list(track(islice(_mixed(streams), count), count, "Drawing training images"))


def _mixed(streams: dict[str, Iterator[TrainingExample]]) -> Iterator[TrainingExample]:
    """The next example is always of the kind that is furthest behind its share."""
    taken = dict.fromkeys(streams, 0)
    while taken:
        name = min(taken, key=lambda name: (taken[name] + 0.5) / SHARES[name])
        example = next(streams[name], None)
        if example is None:
            del taken[name]
        else:
            taken[name] += 1
            yield replace(example, kind=name)


class _Makers:
    def __init__(self, train: Sequence[Logo], traps: Sequence[Logo]) -> None:
        self.train, self.traps = train, traps
        self.symbols = [logo for logo in train if logo.logo_type == "symbol"]
        self.with_text = [logo for logo in train if logo.logo_type in ("text", "hybrid")]
        if min(len(self.symbols), len(self.with_text)) < MIN_LOGOS:
            raise LogoError(
                f"Too few logos: training needs {MIN_LOGOS} symbols and {MIN_LOGOS} logos with text in the "
                f"train split, and it has {len(self.symbols)} and {len(self.with_text)}."
            )
        self.photos = training_photos()
        self.names = brand_words(train)

    def kinds(self) -> dict[str, _Kind]:
        monograms = [logo for logo in self.train if logo.logo_type == "monogram"]
        return {
            "symbol": _each(self.symbols, _as_it_is),
            "redrawn symbol": _each(self.symbols, self._redrawn),
            "symbol in a scene": _each(self._traps("symbol-in-scene"), _as_it_is),
            "logo with text": _each(self.with_text, _as_it_is),
            "redrawn logo with text": _each(self.with_text, self._redrawn),
            "monogram": _each(monograms, _as_it_is),
            "redrawn monogram": _each(monograms, self._redrawn),
            "made-up monogram": _made_up_monograms,
            "stylised letters": _stylised_letters,
            "stylised word": self._stylised_words,
            "small text": self._small_texts,
            "short text": _short_texts,
            "ordinary picture": self._ordinary_pictures,
            "symbol with a word": _each(self.symbols, self._with_word),
            "other-word": _each(self._traps("other-word"), _as_it_is),
            "knock-off": _each(self._traps("knock-off"), _knock_off),
            "made-up wordmark": self._made_up_wordmarks,
        }

    def _traps(self, kind: str) -> list[Logo]:
        return [logo for logo in self.traps if logo.trap == kind]

    def _redrawn(self, logo: Logo, random: Generator, word: str | None = None) -> TrainingExample:
        added = (word, any_font(random)) if word else None
        is_symbol = logo.logo_type == "symbol"
        image = restyled(logo.picture.image(), self.photos, random, symbol=is_symbol, word=added)
        return TrainingExample(Picture.from_image(image), word or logo.text, True)

    def _with_word(self, logo: Logo, random: Generator) -> TrainingExample:
        """Its own name half of the time, so that a known mark neither hides a word nor stands for one."""
        is_own = logo.brand in self.names and random.random() < 0.5
        word = logo.brand if is_own else str(random.choice(self.names))
        return self._redrawn(logo, random, word.lower() if random.random() < 0.25 else word)

    def _made_up_wordmarks(self, random: Generator) -> Iterator[TrainingExample]:
        """Up to three words, since a picture costs the same to train on however many it holds."""
        words = words_to_spell(self.names, random)
        while True:
            count = int(random.choice([1, 2, 3], p=[0.45, 0.25, 0.3]))
            lines, meant = zip(*islice(words, count), strict=True)
            slips = [at for at, word in enumerate(meant) if word != lines[at]]
            lures = tuple(" ".join([*lines[:at], meant[at], *lines[at + 1 :]]) for at in slips)
            yield TrainingExample(Picture.from_image(wordmark(lines, random)), " ".join(lines), False, lures)

    def _stylised_words(self, random: Generator) -> Iterator[TrainingExample]:
        while True:
            word = phrase(self.names if random.random() < 0.3 else common_words(), 1, random)
            yield TrainingExample(Picture.from_image(stylised_wordmark(word, random)), word, False)

    def _small_texts(self, random: Generator) -> Iterator[TrainingExample]:
        while True:
            text, font = phrase(common_words(), random.integers(1, 4), random), any_font(random)
            if random.random() < 0.5:
                image = document(text, font, random)
            else:
                image = sign(text, font, photo_crop(self.photos, random), random)
            yield TrainingExample(Picture.from_image(image), text, False)

    def _ordinary_pictures(self, random: Generator) -> Iterator[TrainingExample]:
        while True:
            words = " ".join(random.choice(SIGN_WORDS, random.integers(1, 4)))
            styles = [words, words.title(), words.upper(), f"{words.title()} {random.integers(1000)}"]
            text, font = str(random.choice(styles)), any_font(random)
            is_photo, kind = random.random() < 0.8, random.random()
            scene = photo_crop(self.photos, random) if is_photo else wash((CANVAS, CANVAS), random)
            if kind < 0.25:
                image, text = scene, ""
            else:
                image = document(text, font, random) if kind < 0.55 else sign(text, font, scene, random)
            yield TrainingExample(Picture.from_image(image), text, False)


def _each(logos: Sequence[Logo], make: Callable[[Logo, Generator], TrainingExample]) -> _Kind:
    """An example of each logo, in a random order, over and over."""

    def examples(random: Generator) -> Iterator[TrainingExample]:
        for index in cycle(random.permutation(len(logos)).tolist()):
            yield make(logos[index], random)

    return examples


def _as_it_is(logo: Logo, _: Generator) -> TrainingExample:
    return TrainingExample(logo.picture, logo.text, True)


def _knock_off(logo: Logo, _: Generator) -> TrainingExample:
    name = logo.brand
    if logo.text.isupper():
        name = name.upper()
    if logo.text.islower():
        name = name.lower()
    return TrainingExample(logo.picture, logo.text, True, (name,))


def _made_up_monograms(random: Generator) -> Iterator[TrainingExample]:
    alphabet = [*_LETTERS, *"abdefghkmnprstuw23456789"]
    while True:
        letters = "".join(random.choice(alphabet, random.choice([1, 2], p=[0.8, 0.2])))
        yield TrainingExample(Picture.from_image(monogram(letters, random)), letters, False)


def _stylised_letters(random: Generator) -> Iterator[TrainingExample]:
    while True:
        letters = "".join(random.choice(_LETTERS, random.choice([1, 2, 3], p=[0.35, 0.4, 0.25])))
        letters = letters.lower() if random.random() < 0.3 else letters
        yield TrainingExample(Picture.from_image(stylised_wordmark(letters, random)), letters, False)


def _short_texts(random: Generator) -> Iterator[TrainingExample]:
    while True:
        text = short_text(str(random.choice(KINDS, p=[0.35, 0.25, 0.2, 0.2])), SIGN_WORDS, random)
        # Computer Modern has no pound sign.
        font = str(random.choice(TRAINING_FONTS[:7] if "£" in text else TRAINING_FONTS))
        yield TrainingExample(Picture.from_image(lettered(text, font, random)), text, False)


def any_font(random: Generator) -> str:
    return str(random.choice(TRAINING_FONTS))


def training_photos() -> list[Image.Image]:
    """The photos that scikit-learn and matplotlib ship. scikit-image's are kept for measuring side effects."""
    with Image.open(Path(get_data_path(), "sample_data", "grace_hopper.jpg")) as file:
        portrait = file.convert("RGB")
    return [portrait.crop((60, 60, 460, 400)), *map(Image.fromarray, load_sample_images().images)]
