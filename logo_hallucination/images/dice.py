"""Seeded choices that are the same on every machine, and in every version of Python and NumPy."""

import hashlib
from collections.abc import Sequence
from itertools import count

from PIL import Image

from ..storage import digest


class Dice:
    """Each throw is a hash of the seed and the throw's number."""

    def __init__(self, *seed: object) -> None:
        self._seed = digest(*seed)
        self._throws = count()

    def between(self, low: int, high: int) -> int:
        """A whole number, with both ends included."""
        return low + int.from_bytes(self._bytes(8)) % (high - low + 1)

    def pick[T](self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def chance(self, percent: int) -> bool:
        return self.between(1, 100) <= percent

    def shuffled[T](self, options: Sequence[T]) -> list[T]:
        return sorted(options, key=lambda _: self._bytes(8))

    def noise(self, width: int, height: int) -> Image.Image:
        """A grey image of independent pixels."""
        return Image.frombytes("L", (width, height), self._bytes(width * height))

    def _bytes(self, length: int) -> bytes:
        return hashlib.shake_128(f"{self._seed}/{next(self._throws)}".encode()).digest(length)
