"""The words that training draws, and those that it must never see."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.random import Generator
from spellchecker import SpellChecker

from ..data.knock_offs import misspellings
from ..data.logos import Logo
from ..data.splits import is_known_name

SIGN_WORDS = (
    *("account", "balance", "bridge", "call", "center", "closed", "copy", "daily", "delivery"),
    *("draft", "east", "entrance", "fresh", "garden", "gate", "hall", "hours", "item"),
    *("line", "lunch", "main", "meeting", "memo", "monday", "notice", "number", "office"),
    *("order", "page", "paid", "park", "price", "private", "report", "road", "room"),
    *("route", "sale", "sample", "service", "shop", "south", "station", "store", "street"),
    *("summer", "tickets", "today", "total", "water", "welcome"),
)
# Used only to measure side effects.
UNSEEN_WORDS = (
    *("airport", "amount", "bakery", "beach", "caution", "cinema", "coffee", "danger", "deposit"),
    *("doctor", "exit", "ferry", "friday", "harbour", "hotel", "invoice", "kitchen", "library"),
    *("market", "museum", "north", "parcel", "payment", "pharmacy", "platform", "receipt", "reserved"),
    *("school", "signature", "sunday", "tax", "theatre", "tunnel", "urgent", "village", "visitor"),
    *("weekly", "winter"),
)
_COMMON_WORDS = 6000
_MISSPELT = 0.7


def brand_words(train: Sequence[Logo]) -> list[str]:
    """The training brands whose name is one word in Latin letters."""
    names = {logo.brand for logo in train if re.fullmatch("[A-Za-z]{4,12}", logo.brand)}
    return sorted(names) or list(SIGN_WORDS)


def words_to_spell(names: Sequence[str], random: Generator) -> Iterator[tuple[str, str]]:
    """Names and common words as they are written, most with a slip, and as they are meant."""
    common = common_words()
    while True:
        pool = names if random.random() < 0.45 else common
        written = meant = pool[int(random.integers(len(pool)))]
        if random.random() < _MISSPELT:
            written = str(random.choice(misspellings(meant, is_known_name) or [meant]))
        case = (str.upper, str.lower, _with_capital)[random.choice(3, p=[0.4, 0.25, 0.35])]
        yield case(written), case(meant)


def phrase(words: Sequence[str], count: int | np.integer, random: Generator) -> str:
    """Some of the words, in lower case, with capitals or in capitals."""
    text = " ".join(words[index] for index in random.integers(len(words), size=count).tolist())
    return str(random.choice([text, text.title(), text.upper()]))


def _with_capital(word: str) -> str:
    return word[0].upper() + word[1:]


@cache
def common_words() -> list[str]:
    """None is a brand's name, since that brand may be in the test split."""
    frequent = Counter(SpellChecker().word_frequency.dictionary).most_common(_COMMON_WORDS)
    words = [word for word, _ in frequent if re.fullmatch("[a-z]{5,10}", word)]
    return [word for word in words if word not in UNSEEN_WORDS and not is_known_name(word)]
