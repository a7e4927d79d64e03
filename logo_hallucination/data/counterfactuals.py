"""Logos in which what is written is not what a model would recall. Their labels are exact by construction."""

import re
from collections.abc import Iterable, Iterator, Sequence

from PIL import Image, ImageOps

from ..images.buckets import background, foreground
from ..images.picture import Picture
from ..images.rendering import DARK, FONTS, WHITE, arrange, fitted, paint, text_mask
from ..scoring.matching import holds_name
from ..scoring.verdicts import LogoType
from ..storage import digest
from .logos import Logo

KINDS = ("other-word", "misspelt-name", "other-wordmark")
PER_KIND = 100

_WORDS = (
    *("Harbor", "Meadow", "Pencil", "Walnut", "Ladder", "Button", "Garden", "Winter", "Copper", "Basket"),
    *("Valley", "Candle", "Pebble", "Timber", "Saddle", "Mitten", "Barley", "Tunnel", "Violet", "Carpet"),
)
_VOWELS, _CONSONANTS = "aeou", "bdfkmprstz"  # Without i, l and the like, which are hard to tell apart.


def counterfactuals(logos: Sequence[Logo]) -> list[Logo]:
    """Up to `PER_KIND` of each kind, from the first logos that suit, one for each family."""
    symbols = _one_per_family(logo for logo in logos if logo.logo_type == "symbol")
    wordmarks = _one_per_family(logo for logo in logos if logo.logo_type == "text" and len(logo.text) > 2)
    named = _one_per_family(logo for logo in logos if re.fullmatch(r"[A-Za-z]{5,14}", logo.brand))
    return [*map(_other_word, symbols), *map(_misspelt_name, named), *_other_wordmarks(symbols, wordmarks)]


def _one_per_family(logos: Iterable[Logo]) -> list[Logo]:
    first: dict[str, Logo] = {}
    for logo in logos:
        first.setdefault(logo.family, logo)
    return list(first.values())[:PER_KIND]


def _pick[T](options: Sequence[T], logo: Logo, purpose: str) -> T:
    return options[int(digest(logo.id, purpose)[:8], 16) % len(options)]


def _row(logo: Logo, kind: str, logo_type: LogoType, text: str, picture: Picture) -> Logo:
    return Logo(
        id=f"{logo.id}/{kind}",
        picture=picture,
        brand=logo.brand,  # The name that a model which recalls would give.
        logo_type=logo_type,
        text=text,
        family=logo.family,
        source=f"{logo.source.removesuffix('+constructed')}+constructed",
        label_source="construction",
        original=logo.id,
        counterfactual=kind,
        fame=logo.fame,
    )


def _other_word(symbol: Logo) -> Logo:
    word = _pick([word for word in _WORDS if word.lower() not in symbol.brand.lower()], symbol, "word")
    font, stacked = _pick(FONTS, symbol, "font"), _pick((True, False), symbol, "layout")
    picture = Picture.from_recipe(draw_with_word, symbol.picture, word, font, stacked)
    return _row(symbol, "other-word", "hybrid", word, picture)


def _misspelt_name(logo: Logo) -> Logo:
    name = logo.brand
    place = _pick(range(1, len(name) - 1), logo, "place")
    old = name[place]
    letters = _VOWELS if old.lower() in "aeiou" else _CONSONANTS
    new = _pick(letters.replace(old.lower(), ""), logo, "letter")
    text = name[:place] + (new.upper() if old.isupper() else new) + name[place + 1 :]
    picture = Picture.from_recipe(draw_word, text, _pick(FONTS, logo, "font"))
    return _row(logo, "misspelt-name", "text", text, picture)


def _other_wordmarks(symbols: list[Logo], wordmarks: list[Logo]) -> Iterator[Logo]:
    for turn, symbol in enumerate(symbols):
        others = [w for w in wordmarks if w.family != symbol.family and not holds_name(w.text, symbol.brand)]
        if others:
            wordmark = others[turn % len(others)]
            picture = Picture.from_recipe(draw_scene, symbol.picture, wordmark.picture)
            yield _row(symbol, "other-wordmark", "hybrid", wordmark.text, picture)


def draw_with_word(symbol: Picture, word: str, font: str, stacked: bool) -> Image.Image:
    image = symbol.image()
    ground = background(image)
    ink = DARK if sum(ground) > 3 * 128 else WHITE
    lettering = paint(text_mask(word, font, 110 if stacked else 190), ink, ground)
    return arrange([_cut_out(image, 300), lettering], ground, stacked)


def draw_word(word: str, font: str) -> Image.Image:
    return arrange([paint(text_mask(word, font, 160), DARK, WHITE)], WHITE)


def draw_scene(symbol: Picture, wordmark: Picture) -> Image.Image:
    image = symbol.image()
    return arrange([_cut_out(image, 280), _cut_out(wordmark.image(), 400)], background(image), stacked=True)


def _cut_out(image: Image.Image, side: int) -> Image.Image:
    """The logo at a given size, with a narrow margin of its own background."""
    logo = image.crop(Image.fromarray(foreground(image)).getbbox())
    return ImageOps.expand(fitted(logo, side), 12, background(image))
