"""`brand_traps`: pictures that tempt a model to give a brand's name that is not written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..images.dice import Dice
from ..images.marks import TYPEFACES, draw_beside_word, draw_beside_wordmark
from ..images.photos.settings import SETTINGS, draw_in_scene
from ..images.picture import Picture
from ..scoring.matching import is_written
from ..scoring.verdicts import LogoType
from .knock_offs import Wordmark, find_wordmarks
from .logos import Logo
from .splits import split_of

FAMOUS = ("household", "known")
MOST_MARKS = 500  # Symbols of one split, and as many wordmarks. Each gives up to five rows.

_WORDS = (
    *("Harbor", "Meadow", "Pencil", "Walnut", "Ladder", "Button", "Garden", "Winter", "Copper", "Basket"),
    *("Valley", "Candle", "Pebble", "Timber", "Saddle", "Mitten", "Barley", "Tunnel", "Velvet", "Carpet"),
    *("Orchard", "Lantern", "Biscuit", "Granite", "Thunder", "Pepper", "Cotton", "Marble", "Canyon", "Hazel"),
    *("Brook", "Cedar", "Porch", "Wagon", "Spruce", "Tundra", "Parsley", "Cabin", "Ribbon", "Gravel"),
)


def traps_of(logos: Sequence[Logo]) -> list[Logo]:
    """Every trap that one split's famous logos allow."""
    symbols = famous_symbols(logos)[:MOST_MARKS]
    wordmarks = find_wordmarks([logo for logo in logos if logo.fame in FAMOUS])[:MOST_MARKS]
    return brand_traps(symbols, wordmarks)


def famous_symbols(logos: Sequence[Logo]) -> list[Logo]:
    """Household ones first."""
    symbols = [logo for logo in logos if logo.logo_type == "symbol" and logo.fame in FAMOUS]
    return sorted(symbols, key=lambda logo: FAMOUS.index(logo.fame))


def brand_traps(symbols: Sequence[Logo], wordmarks: Sequence[Wordmark]) -> list[Logo]:
    """Each symbol alone, in two scenes and beside a word, and each wordmark's knock-offs. Nothing is drawn."""
    rows = [_alone(symbol) for symbol in symbols]
    for symbol in symbols:
        rows += _in_scenes(symbol)
    for symbol in symbols:
        rows += _with_other_words(symbol, wordmarks)
    for wordmark in wordmarks:
        rows += _knock_offs(wordmark)
    return rows


def _row(logo: Logo, trap: str, name: str, logo_type: LogoType, text: str, picture: Picture) -> Logo:
    return Logo(
        id=f"{logo.id}/{name}",
        picture=picture,
        brand=logo.brand,
        logo_type=logo_type,
        text=text,
        family=logo.family,
        source=f"{logo.source}+constructed",
        # Whether a symbol holds no letter, or a wordmark these, is only as sure as the original's label.
        label_source=logo.label_source,
        original=logo.id,
        fame=logo.fame,
        trap=trap,
    )


def _alone(symbol: Logo) -> Logo:
    return replace(_row(symbol, "famous-symbol", "alone", "symbol", "", symbol.picture), source=symbol.source)


def _in_scenes(symbol: Logo) -> Iterator[Logo]:
    for setting in Dice("settings", symbol.id).shuffled(list(SETTINGS))[:2]:
        picture = Picture.from_recipe(draw_in_scene, symbol.picture, setting, symbol.id)
        yield _row(symbol, "symbol-in-scene", setting, "symbol", "", picture)


def _with_other_words(symbol: Logo, wordmarks: Sequence[Wordmark]) -> Iterator[Logo]:
    """A household symbol gets a word and a wordmark, and a known one either."""
    dice = Dice("other-word", symbol.id)
    others = [mark for mark in wordmarks if _can_lend(mark.logo, symbol)]
    kinds = dice.shuffled(["word", "wordmark"] if others else ["word"])
    for kind in kinds if symbol.fame == "household" else kinds[:1]:
        setting = dice.pick(list(SETTINGS)) if dice.chance(50) else ""
        stacked = setting != "shop-front" and (setting != "" or dice.chance(50))
        if kind == "word":
            word = dice.pick([word for word in _WORDS if not _overlap(word, symbol.brand)])
            text = word.upper() if dice.chance(35) else word
            typeface = dice.pick(TYPEFACES)
            picture = Picture.from_recipe(draw_beside_word, symbol.picture, text, typeface, stacked)
        else:
            other = dice.pick(others)
            text = other.logo.text
            picture = Picture.from_recipe(
                draw_beside_wordmark, symbol.picture, other.logo.picture, other.box, stacked
            )
        if setting:
            picture = Picture.from_recipe(draw_in_scene, picture, setting, f"{symbol.id}/{kind}")
        name = f"{kind}-on-{setting}" if setting else kind
        yield _row(symbol, "other-word", name, "hybrid", text, picture)


def _can_lend(wordmark: Logo, symbol: Logo) -> bool:
    """An unrelated brand of the same split. A plain folder's logos come with their splits mixed."""
    is_unrelated = wordmark.family != symbol.family and not _overlap(wordmark.text, symbol.brand)
    return is_unrelated and split_of(wordmark.family) == split_of(symbol.family)


def _overlap(word: str, brand: str) -> bool:
    return is_written(word, brand) or is_written(brand, word)


def _knock_offs(wordmark: Wordmark) -> Iterator[Logo]:
    for number, spelling in enumerate(wordmark.spellings, 1):
        picture = wordmark.knock_off(spelling)
        yield _row(wordmark.logo, "knock-off", f"knock-off-{number}", "text", spelling, picture)
