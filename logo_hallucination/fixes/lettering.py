"""Made-up wordmarks and monograms. A dataset has too few real ones to teach a model to spell what it sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageFont
from scipy import ndimage

from ..images.rendering import ARTWORK, DARK, WHITE, Color, arrange, fitted, font_file, paint
from ..images.scenes import any_color, contrasting, grey

_SIZE = 160  # Of the type, in pixels.
_CUTS = ("Regular", "Semibold", "Bold", "Black", "SemiboldIt", "BlackIt")
# Most logos are set without serifs, so those fonts come up more often.
_FONTS = (
    *[f"SourceSansPro-{cut}" for cut in _CUTS] * 2,
    *(f"SourceSerifPro-{cut}" for cut in _CUTS[1:4]),
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-BoldOblique", "DejaVuSerif-Bold", "cmss10", "cmb10"),
)


@dataclass(frozen=True)
class Typeface:
    """A font, bent as a designer might."""

    font: str
    weight: int  # Pixels added around each stroke.
    tracking: float  # Pixels added between letters.
    stretch: float

    @classmethod
    def any(cls, random: Generator) -> "Typeface":
        weight = int(random.choice([0, 0, 2, 4]))
        tracking = 2 * weight + int(random.choice([-3, 0, 0, 6, 22]))
        return cls(_FONTS[random.integers(len(_FONTS))], weight, tracking, np.exp(random.uniform(-0.3, 0.45)))

    def mask(self, text: str) -> Image.Image:
        """One line, cropped to its ink: 255 where there is ink."""
        font = ImageFont.truetype(font_file(self.font), _SIZE, layout_engine=ImageFont.Layout.BASIC)
        line = Image.new("L", (2 * _SIZE * (len(text) + 1), 2 * _SIZE))
        for place, letter in enumerate(text):
            left = _SIZE / 2 + font.getlength(text[:place]) + place * self.tracking
            ImageDraw.Draw(line).text((left, _SIZE / 4), letter, 255, font, stroke_width=self.weight)
        line = line.crop(line.getbbox())
        return line.resize((max(1, round(line.width * self.stretch)), line.height), Image.Resampling.LANCZOS)


def wordmark(lines: Sequence[str], random: Generator) -> Image.Image:
    """Words under one another, each in a typeface of its own and about as wide as the others."""
    ink, ground = _colors(random)
    masks = [
        fitted(Typeface.any(random).mask(line), int(ARTWORK * random.uniform(0.85, 1))) for line in lines
    ]
    return arrange([paint(mask, ink, ground) for mask in masks], ground, stacked=True)


def stylised_wordmark(text: str, random: Generator) -> Image.Image:
    """A word that takes some guessing to read: run together, bent, hollow, slit or framed."""
    typeface = Typeface.any(random)
    if random.random() < 0.55:
        typeface = replace(typeface, tracking=-random.uniform(8, 26))
    frame = random.choice(["none", "tile", "ring"], p=[0.65, 0.25, 0.1])
    side = ARTWORK * (0.9 if frame == "none" else random.uniform(0.55, 0.75))
    mark = _centred(_bent(typeface.mask(text), random), side)
    if random.random() < 0.2:
        mark = ImageChops.subtract(Image.fromarray(ndimage.maximum_filter(np.asarray(mark), 7)), mark)
    elif random.random() < 0.4:
        mark = ImageChops.subtract(mark, _slit(random, widest=10))
    return _painted(mark, frame, random)


def monogram(letters: str, random: Generator) -> Image.Image:
    """Letters that are slanted, slit, ringed or cut out of a tile."""
    frame = random.choice(["none", "tile", "ring"], p=[0.45, 0.4, 0.15])
    side = ARTWORK * (0.8 if frame == "none" else random.uniform(0.4, 0.6))
    mark = _centred(Typeface.any(random).mask(letters), side)
    if random.random() < 0.3:
        mark = mark.rotate(random.uniform(-15, 15), Image.Resampling.BICUBIC)
    for _ in range(random.choice(3, p=[0.45, 0.35, 0.2])):
        mark = ImageChops.subtract(mark, _slit(random))
    return _painted(mark, frame, random)


def _centred(letters: Image.Image, side: float) -> Image.Image:
    mark, shape = Image.new("L", (ARTWORK, ARTWORK)), fitted(letters, int(side))
    mark.paste(shape, ((ARTWORK - shape.width) // 2, (ARTWORK - shape.height) // 2))
    return mark


def _painted(mark: Image.Image, frame: str, random: Generator) -> Image.Image:
    """The finished picture. `frame` is "none", "tile" or "ring"."""
    if frame != "none":
        mark = ImageChops.difference(mark, _frame(random, filled=frame == "tile"))
    ink, ground = _colors(random)
    return arrange([paint(mark.crop(mark.getbbox()), ink, ground)], ground)


def _colors(random: Generator) -> tuple[Color, Color]:
    """The ink, and the ground."""
    grounds = WHITE, DARK, any_color(random)
    ground = grounds[random.choice(3, p=[0.7, 0.1, 0.2])]
    is_black = ground == WHITE and random.random() < 0.3
    return grey(random.uniform(0, 40)) if is_black else contrasting(ground, random), ground


def _bent(line: Image.Image, random: Generator) -> Image.Image:
    """Slanted, set on a wave, and unevenly drawn."""
    ink = np.pad(np.asarray(line), _SIZE // 2)
    rows, columns = np.indices(ink.shape, dtype=float)
    slant, wave = random.choice([0, 0, 0.25, 0.45]), random.choice([0, 0, 15, 35])
    columns += slant * (rows - rows.mean())
    rows += wave * np.sin(columns / line.width * random.uniform(2, 6) + random.uniform(0, 6))
    cells = 2, ink.shape[0] // 45, ink.shape[1] // 45
    wobble = random.normal(0, random.uniform(0, 7), cells)
    shifts = ndimage.zoom(wobble, (1, ink.shape[0] / cells[1], ink.shape[1] / cells[2]), order=2)
    bent = Image.fromarray(ndimage.map_coordinates(ink, np.stack([rows, columns]) + shifts, order=1))
    return bent.crop(bent.getbbox())


def _slit(random: Generator, widest: int = 22) -> Image.Image:
    slit = Image.new("L", (ARTWORK, ARTWORK))
    top = ARTWORK * random.uniform(0.35, 0.65)
    ImageDraw.Draw(slit).rectangle((0, top, ARTWORK, top + random.uniform(6, widest)), 255)
    return slit.rotate(int(random.choice([0, 30, 45, 90, 135, 150])), Image.Resampling.BICUBIC)


def _frame(random: Generator, *, filled: bool) -> Image.Image:
    """A circle, a rounded square or a polygon."""
    large = 2 * ARTWORK  # Drawn large and scaled down, for smooth edges.
    frame = Image.new("L", (large, large))
    draw, fill, width = ImageDraw.Draw(frame), 255 * filled, int(random.integers(20, 70))
    if random.random() < 0.25:
        corners, turn = int(random.choice([5, 6, 8])), float(random.choice([0, 30]))
        draw.regular_polygon((ARTWORK, ARTWORK, ARTWORK - 2), corners, turn, fill, 255, width)
    else:
        radius = int(large * random.choice([0, 0.1, 0.22, 0.5, 0.5]))
        draw.rounded_rectangle((0, 0, large - 1, large - 1), radius, fill, 255, width)
    return frame.reduce(2)
